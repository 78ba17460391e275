import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from quizwright.questions.formats.richtext import from_html, labelled, split_html, to_html, with_rigid_code
from tests.support.awkward import BLOCKS, PHRASES

LINES = st.lists(st.sampled_from(PHRASES), min_size=1, max_size=4).map(" and ".join)
FIELDS = st.lists(LINES | st.sampled_from(BLOCKS), min_size=1, max_size=4).map("\n\n".join)
MARKDOWN_SOUP = st.lists(
    st.sampled_from([*"ab1 *`|<>&_-\n\t", "**", "```", "\n\n", r"\(", r"\)", "| --- |", "\\"]), max_size=25
).map("".join)
TAGS = ["p", "b", "i", "ul", "ol", "li", "table", "tr", "td", "pre", "code", "sup", "math", "mfrac", "br", "img", "a"]
HTML_SOUP = st.lists(
    st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), "x", " ", "<", "&", "\0"])
).map("".join)


def read(html):
    notes = []
    return from_html(html, notes.append), notes


@given(FIELDS)
def test_a_field_comes_back_as_it_was(field):
    assert read(to_html(field)) == (field, [])
    assert read(with_rigid_code(to_html(field))) == (field, [])


@given(MARKDOWN_SOUP)
def test_any_text_becomes_well_formed_xml_and_keeps_its_letters(text):
    html = to_html(text)
    etree.fromstring(f"<div>{html}</div>")
    assert [*filter(str.isalnum, read(html)[0])] == [*filter(str.isalnum, text)]


@pytest.mark.parametrize("text", ["*a** b", "**a* b", "***a*** b", "*a **b** c*", "**/usr/bin**"])
def test_no_star_is_lost(text):
    assert read(to_html(text)) == (text, [])


@given(HTML_SOUP)
def test_any_html_is_read_without_losing_text_unnoticed(html):
    text, notes = read(html)
    assert notes or text.count("x") == html.count("x")


@given(FIELDS, FIELDS)
def test_a_labelled_part_is_told_from_the_rest(part, rest):
    assert split_html(labelled("stimulus", to_html(part)) + to_html(rest), "stimulus", pytest.fail) == (part, rest)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("> 5", "&gt; 5"),
        ("1984.", "1984."),
        ("/* a */ b /** c */", "/* a */ b /** c */"),
        ("(int *) malloc(sizeof(int*))", "(int *) malloc(sizeof(int*))"),
        ("a*b*c is *not* a_b_c", "a*b*c is <em>not</em> a_b_c"),
        (r"\(a *b* c<d\)", r"\(a *b* c&lt;d\)"),
        ("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;"),
        ("one\ntwo\n\nthree", "<p>one<br/>two</p><p>three</p>"),
        ('```"><b\nx\n```', '<pre><code class="language-&quot;&gt;&lt;b">x</code></pre>'),
    ],
)
def test_only_what_is_meant_as_markup_becomes_markup(markdown, html):
    assert to_html(markdown) == html


def test_rigid_code_has_no_white_space_to_collapse():
    html = with_rigid_code(to_html("```\nif x:\n    y\n\tz\n```"))
    assert not set("".join(etree.fromstring(html).itertext())) & set(" \n\t")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<div><p>One\n   two</p>\n<P>three&nbsp;&amp; four</P></div>", "One two\n\nthree\xa0& four"),
        ("10<sup>5</sup> H<sub>2</sub>O e<sup>x</sup> 2<sup>nd</sup>", r"10⁵ H₂O e\(^{x}\) 2nd"),
        ('is <span style="font-weight: bold">not</span> 2<i>x</i>', "is **not** 2x"),
        ('<ol type="I"><li>one<li>two</ol>', "I. one\nII. two"),
        ("<table><tr><td>a<td>b<tr><td>1<td>|x|</table>", "| a | b |\n| --- | --- |\n| 1 | \\|x\\| |"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", r"\(\frac{1}{2}\)"),
        ('<img class="equation_image" data-equation-content="a<b" alt="it\'s">', r"\(a<b\)"),
        ('<script type="math/tex">a<b</script><script>alert(1)</script><!-- it\'s > -->', r"\(a<b\)"),
        ('a<span style="display: none">key</span>', "a"),
        ("Is x<y in a List<Integer> from <stdio.h>?", "Is x<y in a List<Integer> from <stdio.h>?"),
        (r"\(a<b\) or \(c>d\)", r"\(a<b\) or \(c>d\)"),
    ],
)
def test_html_from_an_editor_keeps_its_meaning(html, markdown):
    assert read(html) == (markdown, [])


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ('<img src="cell.png">', '"cell.png" is left out'),
        ('<a href="notes.pdf">Notes</a>', "the link"),
        ('<table><tr><td colspan="2">a<tr><td>b<td>c</table>', "merged cells"),
        ("<math><menclose><mn>1</mn></menclose></math>", "may be wrong"),
        ("<div>" * 5000 + "x", "too deeply nested"),
    ],
    ids=range(5),
)
def test_what_markdown_cannot_hold_is_noted(html, cause):
    assert cause in " ".join(read(html)[1])
