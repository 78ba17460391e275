import pytest

from quizwright.preference.likeness import distinctive
from tests.support.samples import question

SOURCE = "The colonists met in Boston that winter, and resolved to buy no more of the company's tea."


@pytest.mark.parametrize(
    ("fields", "has_one"),
    [
        ({"stem": "What followed?", "stimulus": SOURCE}, True),
        ({"stem": f"{SOURCE} What followed?"}, True),
        ({"stem": "It is 1773. What follows?"}, False),
    ],
)
def test_a_source_in_the_stem_counts_as_a_stimulus(fields, has_one):
    assert (distinctive([question(key="A raid", **fields)])["stimulus"] > 0) == has_one


def test_an_exam_without_explanations_shows_no_taste_in_them():
    explained, bare = (distinctive([question("Who?", "Adams", explanation=text)]) for text in ("He led it.", ""))
    assert explained.keys() - bare.keys() == {"calculation", "thorough"}
