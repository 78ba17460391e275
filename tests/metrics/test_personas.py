import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.metrics.personas import exam, quantitative, recall, scenario
from quizwright.v1.question_pb2 import Option, Question
from tests.support.samples import question

PERSONAS = {"exam": exam, "recall": recall, "scenario": scenario, "quantitative": quantitative}
QUESTIONS = {
    "exam": [
        question(
            "The ideas expressed in the excerpt most directly reflect which of the following?",
            "Resistance to taxation without consent",
            "Support for a stronger monarchy",
            "Opposition to settlement further west",
            "Demand for wider religious freedom",
            stimulus="The people of these colonies are not, and from their local circumstances cannot be, represented "
            "in the House of Commons. No taxes ever have been, or can be, constitutionally imposed on them but by "
            "their respective legislatures. Resolutions of the Stamp Act Congress, 1765",
        ),
        question(
            "Which of the following best describes the behavior of the code segment above?",
            "It prints the largest element",
            "It prints the smallest element",
            "It prints the first element",
            "It prints the last element",
            stimulus="Consider the following code segment, in which values is a non-empty array.\n```java\n"
            "int kept = values[0];\nfor (int value : values) {\n  if (value > kept) {\n    kept = value;\n  }\n}\n"
            "System.out.println(kept);\n```",
        ),
        question(
            "Which conclusion is best supported by the passage?",
            "Aggregate demand has shifted left",
            "Aggregate demand has shifted right",
            "Aggregate supply has shifted left",
            "Aggregate supply has shifted right",
            stimulus="Output has fallen for three consecutive quarters, and unemployment is well above its natural "
            "level. Over the same period prices have declined. Surveys show weak confidence among consumers, while "
            "the costs of energy and raw materials are unchanged.",
        ),
    ],
    "recall": [
        question("In what year did the Civil War end?", "1865", "1861", "1877", "1850"),
        question("Which keyword creates an object?", "new", "class", "this", "void"),
        question("What organelle makes ATP?", "Mitochondrion", "Nucleus", "Ribosome", "Vacuole"),
    ],
    "scenario": [
        question(
            "Maria owns a bakery in a small town. She notices that her rent and the wages she pays keep rising, so "
            "she decides to charge more for bread. What does this situation illustrate?",
            "Cost-push inflation",
            "Deflation",
            "A recession",
            "Frictional unemployment",
        ),
        question(
            "What should he use?",
            "An ArrayList",
            "An array of fixed size",
            "A boolean",
            "A char",
            stimulus="A programmer is building an app for his school library. He needs to keep track of books, and "
            "new ones arrive every week.",
        ),
        question(
            "Imagine you are a printer in Boston in 1765. A customer wants a newspaper, but your shop has run out of "
            "stamped paper. What would happen if you sold it anyway?",
            "You could be tried without a jury",
            "Nothing",
            "You would be drafted",
            "You would lose the vote",
        ),
    ],
    "quantitative": [
        question(
            "With a reserve ratio of 10% and a new deposit of $500, how much can the money supply grow in total?",
            *("$4,500", "$5,000", "$450", "$50"),
            explanation="500 × 0.9 = 450, and 450 / 0.1 = 4,500.",
        ),
        question("What is the value of 17 / 5 + 17 % 5 in Java?", "5", "5.4", "3", "6", explanation="3 + 2 = 5."),
        question(
            "The population grew from 4 million in 1790 to 10 million in 1820. Calculate the percentage increase.",
            *("150%", "60%", "250%", "40%"),
            explanation="(10 - 4) / 4 = 1.5.",
        ),
    ],
}
RAMBLING = (
    " and then, as is often said by those with some knowledge of such matters, there are further things to bear in "
    "mind, none of them quite settled, all of them tangled up with one another in ways too many to set down here, "
    "though an attempt is made all the same, without pause or purpose, on and on until nobody remembers the start"
)

each_persona = pytest.mark.parametrize("name", PERSONAS)


def extended(original, field, text):
    copy = Question()
    copy.CopyFrom(original)
    part, field = (copy.options[0], "text") if field == "option" else (copy, field)
    setattr(part, field, getattr(part, field).rstrip(".?") + text)
    return copy


@each_persona
def test_a_persona_ranks_its_own_kind_of_question_first(name):
    liking = PERSONAS[name].liking
    others = [liking(each) for kind, questions in QUESTIONS.items() if kind != name for each in questions]
    assert min(map(liking, QUESTIONS[name])) > max(others)


@each_persona
def test_a_persona_uses_most_of_the_scale_and_seldom_ties(name):
    likings = [PERSONAS[name].liking(each) for questions in QUESTIONS.values() for each in questions]
    assert min(likings) < 2.2
    assert max(likings) > 4.2
    assert len(set(likings)) >= len(likings) - 2


@each_persona
@given(stimulus=st.text(), stem=st.text(), explanation=st.text(), answer=st.text(), options=st.lists(st.text()))
def test_a_liking_stays_within_one_to_five(name, options, **texts):
    for offered in (options, []):
        assert 1 <= PERSONAS[name].liking(Question(options=[Option(text=text) for text in offered], **texts)) <= 5


@each_persona
@pytest.mark.parametrize("field", ["stimulus", "stem", "option", "explanation"])
@pytest.mark.parametrize("text", [RAMBLING, ". That is how it is" * 6], ids=["runs on", "repeats"])
def test_text_that_runs_on_or_repeats_itself_scores_lower(name, field, text):
    liking = PERSONAS[name].liking
    for original in QUESTIONS[name]:
        assert liking(extended(original, field, text)) < liking(original)


@each_persona
def test_a_persona_does_not_read_for_truth(name):
    original = QUESTIONS[name][0]
    miskeyed = extended(original, "id", "")
    miskeyed.options[0].correct, miskeyed.options[1].correct = False, True
    miskeyed.answer = miskeyed.options[1].text
    assert PERSONAS[name].liking(miskeyed) == PERSONAS[name].liking(original)
