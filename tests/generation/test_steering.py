import re

import pytest

from quizwright.generation.completion import STEM, STEM_FOR_A_FACT, STEM_FOR_A_STORY, as_completion
from quizwright.generation.steering import Steering, steerings
from quizwright.questions import grammar
from quizwright.questions.brief import resolve
from quizwright.v1.question_pb2 import Brief, Origin, Question
from quizwright.v1.style_pb2 import Style
from tests.generation.test_candidates import Scripted, asking, draft, outcomes
from tests.support.samples import question

STORIES = Style(weights={"scenario": 3, "formal": 2, "friendly": -2})
PASSAGES = Style(weights={"stimulus": 3, "scenario": 0.5})
SUMS = Style(weights={"calculation": 3})


def steered(style, **brief):
    return steerings(resolve(Brief(topic="gases", **brief)), style, tuned=False)


def test_a_taste_sets_the_examples_and_the_form_and_no_taste_sets_nothing():
    assert steered(Style()) == [Steering([])]
    for each in steered(STORIES):
        assert all(example.stimulus and example.stem.startswith("Which of the") for _, example in each.examples)
        form = re.compile(grammar.of_asking(Question.SINGLE_CHOICE, each.form))
        assert form.fullmatch(
            "Stimulus: A nurse waits. It is hot.\nQuestion: Which of the following is it?\nExplanation:"
        )
        assert not form.fullmatch("Question: Which of the following is it?\nExplanation:")


def test_a_slight_taste_for_stories_gets_passages_and_an_adapter_is_shown_no_examples():
    for each in steered(PASSAGES):
        assert (each.form.stimulus, each.form.stimulus_opening, len(each.examples)) == (True, "", 2)
    assert not any(each.examples for each in steerings(resolve(Brief(topic="gases")), PASSAGES, tuned=True))


def test_no_english_is_forced_on_another_language_and_no_form_on_a_passage_or_instructions():
    assert {each.form for each in steered(STORIES, instructions="One line each")} == {grammar.Form()}
    assert {each.form for each in steered(STORIES, language="es")} == {grammar.Form(stimulus=True)}
    assert {each.form for each in steered(STORIES, passage="Gases glow.")} == {grammar.Form()}


@pytest.mark.parametrize(
    ("brief", "calculation"),
    [({}, True), ({"objective": "name them"}, False), ({"subject": "Java"}, False), ({"type": "TRUE_FALSE"}, False)],
)
def test_a_taste_for_calculations_does_not_overrule_what_was_asked_for(brief, calculation):
    assert {each.calculation for each in steered(SUMS, **brief)} == {calculation}


async def test_steering_stays_within_the_budget_and_gives_way_to_plain_drafts():
    engine = Scripted(*[draft("Which gas does the diagram below show?")] * 20)
    await outcomes(engine, asking(2, style=STORIES))
    assert ["Stimulus: (A|An)" in request.regex for request in engine.asked] == [True] * 6 + [False] * 2


async def test_a_draft_that_takes_its_examples_stimulus_is_rejected():
    example = question("Which is it?", "Fog", stimulus="A sailor sees a grey wall drift over the harbour.")
    engine = Scripted(*[draft("Which gas glows lilac?", stimulus=example.stimulus)] * 3, draft("Which gas is old?"))
    assert (await outcomes(engine, asking(1, style=Style(examples=[Style.Example(question=example)]))))[
        0
    ] == "off_the_fact"


async def test_a_required_stimulus_that_strays_gives_way_to_the_fact():
    fact = "It is the noble gas that fills old lamps and glows lilac in a tube."
    engine = Scripted(draft("Which is it?", stimulus="A farmer sells hay."), ideas=["Argon"], fact=fact)
    rest = draft("Which?").text.partition("Explanation:")[2]
    engine.rest[f"Stimulus: {fact}\nQuestion: {STEM_FOR_A_FACT}\nExplanation:"] = rest
    [delivered] = await outcomes(engine, asking(1, style=PASSAGES))
    assert (delivered.stimulus, delivered.stem, delivered.answer) == (fact, STEM_FOR_A_FACT, "Argon")


@pytest.mark.parametrize(
    ("stimulus", "written", "asked"),
    [
        ("A gas glows lilac in old lamps.", "Why does it glow?", STEM_FOR_A_FACT),
        ("A gas glows lilac in old lamps.", "Which best describes the purpose of the gas?", STEM_FOR_A_FACT),
        ("A farmer's old lamps glow lilac.", "What is the most likely result?", STEM_FOR_A_STORY),
        ("A gas glows lilac in old lamps.", "Which gas is it?", "Which gas is it?"),
        ("Old lamps have a lilac glow.", "What caused the glow?", "What caused the glow?"),
    ],
)
async def test_a_stem_that_the_term_would_not_answer_is_made_to_ask_for_it(stimulus, written, asked):
    engine = Scripted(draft(written, stimulus=stimulus), ideas=["Argon"], fact="It causes old lamps' lilac glow.")
    rest = draft("Which?").text.partition("Explanation:")[2]
    engine.rest[f"Stimulus: {stimulus}\nQuestion: {asked}\nExplanation:"] = rest
    [delivered] = await outcomes(engine, asking(1, style=PASSAGES))
    assert (delivered.stimulus, delivered.stem) == (stimulus, asked)


@pytest.mark.parametrize(("stem", "language"), [("This gas is which?", ""), ("¿Qué gas describe el texto?", "es")])
async def test_a_stimulus_that_names_the_key_is_not_dropped_if_the_stem_may_need_it(stem, language):
    engine = Scripted(*[draft(stem, stimulus="Argon glows.")] * 4)
    assert await outcomes(engine, asking(1, {"language": language})) == ["key_given_away"] * 4


async def test_a_distractor_that_is_taken_from_an_example_is_not_offered():
    example = question("Which is it?", "Fog", "oxygen")
    engine = Scripted(draft("Which gas glows lilac?"))
    [delivered] = await outcomes(engine, asking(1, style=Style(examples=[Style.Example(question=example)])))
    assert len(delivered.options) == 4
    assert "Oxygen" not in [each.text for each in delivered.options]


async def test_a_twin_lends_its_idea_and_its_key():
    twin = Question(answer="Argon", origin=Origin(idea="It glows lilac."))
    [delivered] = await outcomes(engine := Scripted(draft("Which gas glows lilac?")), asking(1, twin=twin))
    assert delivered.origin.idea == "It glows lilac."
    assert engine.asked[0].chat[-1]["content"].endswith("Answer: Argon\nFact: It glows lilac.")


@pytest.mark.parametrize(
    ("key", "named", "blanked"),
    [
        ("The Stamp Act", "In 1765 the Stamp Act taxed paper", "In 1765 _____ taxed paper"),
        ("Gross domestic product", "Gross Domestic Product (GDP) rose", "_____ rose"),
        ("`len()`", "A call of `len()` counts", "A call of _____ counts"),
        ("Ion", "An ion left the station", "A(n) _____ left the station"),
        ("The Stamp Act", "The Stamp Act passed. The act taxed paper", "_____ passed. The act taxed paper"),
        ("Andrew Carnegie", "Andrew Carnegie made steel. Carnegie grew rich", None),
        ("`for`", "A `for` loop runs once for each pupil", "A(n) _____ loop runs once for each pupil"),
        ("for", "A for loop runs once for each pupil", None),
        ("Ion", "A train left the station", None),
    ],
)
def test_a_stimulus_that_names_the_key_becomes_a_passage_to_complete(key, named, blanked):
    rest = ", and many people at the time thought that it mattered a great deal."
    made = as_completion(question("Which is it?", key, "Other", stimulus=named + rest), resolve(Brief(topic="any")))
    assert (made.stimulus, made.stem) == ((blanked + rest, STEM) if blanked else (named + rest, "Which is it?"))
