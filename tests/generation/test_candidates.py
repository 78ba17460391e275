import asyncio
import itertools
import re
from collections import Counter

import pytest

from quizwright.engines.engine import Sample
from quizwright.errors import FailedPrecondition
from quizwright.generation.candidates import candidates
from quizwright.generation.servicer import GenerationServicer
from quizwright.questions import text
from quizwright.questions.findings import error
from quizwright.questions.rules import examine
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.question_pb2 import Brief, Citation, Question
from tests.support.samples import question

GASES = ["Argon", "Oxygen", "Methane", "Ozone", "Tar", "Air"]


class Scripted:
    """Gives these drafts in turn, then never answers. It is never short of ideas."""

    model = "scripted"

    def __init__(self, *drafts, ideas=(), fact=None):
        """Without a fact to give a listed term, it leaves the key to the draft."""
        self.drafts, self.asked, self.waiting, self.fact, self.rest = list(drafts), [], 0, fact, {}
        self.ideas = itertools.chain(ideas, (f"idea{n}" for n in itertools.count()))

    async def sample(self, request):
        if request.opening.endswith("-"):
            return [Sample(f" {next(self.ideas)}", finished=True)]
        if request.opening.startswith("-"):
            return [Sample(f" {self.fact}", finished=bool(self.fact))]
        self.asked.append(request)
        if request.opening in self.rest:
            return [Sample(self.rest[request.opening], finished=True)]
        if self.drafts and request.regex.endswith("Explanation:"):
            asking, label, answering = self.drafts.pop(0).text.partition("Explanation:")
            self.rest[asking + label] = answering
            return [Sample(asking + label, finished=True)]
        if self.drafts:
            return [self.drafts.pop(0)]
        self.waiting += 1
        try:
            await asyncio.Future()
        finally:
            self.waiting -= 1


def draft(stem, options=GASES, finished=True, **more):
    return Sample(text.render(question(stem, *options, **more)), finished)


async def by_rules(brief, checked):
    return examine(checked, brief)


def asking(count, brief=None, priority=Priority.SOON, **fields):
    return GenerateCandidatesRequest(
        brief=Brief(topic="gases", **brief or {}), count=count, priority=priority, **fields
    )


async def outcomes(engine, request, check=by_rules):
    return [each.rejection or each.question async for each in candidates(engine, check, request)]


@pytest.mark.parametrize(
    ("unusable", "code"),
    [
        (draft("Which is cut off?", finished=False), "unfinished"),
        (Sample("Hello", True), "malformed"),
        (draft("Which gas does the diagram below show?"), "missing_figure"),
        (draft("Which gas is old?"), "duplicate_question"),
    ],
)
async def test_an_unusable_draft_is_reported_and_replaced(unusable, code):
    request = asking(1, taken=[Question(stem="which gas is  old?", answer="Argon")])
    rejection, delivered = await outcomes(Scripted(unusable, draft("Which gas glows lilac?")), request)
    assert (rejection, delivered.stem) == (code, "Which gas glows lilac?")


async def test_a_model_that_only_repeats_itself_gets_four_drafts_for_each_candidate():
    got = await outcomes(Scripted(*[draft("Which gas again?")] * 20), asking(3))
    assert (len(got), got.count("duplicate_question")) == (12, 11)


@pytest.mark.parametrize(("stem", "delivered"), [("How many groups of 3 are in {}?", 1), ("What is {} ÷ 3?", 2)])
async def test_a_set_has_one_word_problem_of_each_wording_but_any_number_of_sums(stem, delivered):
    drafts = [draft(stem.format(3 * n), [str(n)], explanation=f"{3 * n} ÷ 3 = {n}.") for n in range(11, 19)]
    got = await outcomes(Scripted(*drafts), asking(2, {"subject": "Maths"}))
    assert sum(isinstance(each, Question) for each in got) == delivered


async def test_a_stem_is_not_left_pointing_at_a_stimulus_that_has_gone():
    engine = Scripted(*[draft("What is in this?", stimulus="A lamp holds argon.")] * 4)
    assert set(await outcomes(engine, asking(1))) == {"key_given_away"}


async def test_a_sentence_without_a_blank_gets_one_where_its_key_stood():
    engine = Scripted(draft("A tube of argon glows lilac.", ["Argon"]))
    [delivered] = await outcomes(engine, asking(1, {"type": Question.FILL_IN_THE_BLANK}))
    assert delivered.stem == "A tube of _____ glows lilac."


@pytest.mark.parametrize("stem", ["Can _____ glow.", "The _____ is also known as what."])
async def test_a_question_in_the_place_of_a_statement_is_not_delivered(stem):
    engine = Scripted(*[draft(stem, ["Argon"])] * 4)
    assert set(await outcomes(engine, asking(1, {"type": Question.FILL_IN_THE_BLANK}))) == {"not_a_statement"}


async def test_a_list_that_has_run_dry_is_not_asked_for_again():
    ideas = iter(["Argon"] * 20)
    await outcomes(Scripted(*[Sample("Hello", True)] * 4, ideas=ideas, fact="It glows."), asking(1))
    assert len(list(ideas)) == 20 - 1 - 6


async def test_a_distractor_that_may_be_true_is_replaced_without_another_draft():
    async def doubting(brief, checked):
        verdict = examine(checked, brief)
        verdict.findings.extend(
            error("distractor_may_be_true", "", each) for each in checked.options if each.text in doubted
        )
        return verdict

    doubted = {"Oxygen", "Tar"}
    [delivered] = await outcomes(Scripted(draft("Which gas is noble?")), asking(1), doubting)
    assert {option.text for option in delivered.options} == {*GASES} - doubted


async def test_repeated_distractors_are_made_up_for():
    engine = Scripted(
        draft("Which gas is noble?", ["Argon", "Ozone", "Ozone"]),
        Sample("\nWrong answer: Tar\nWrong answer: Air", True),
    )
    [delivered] = await outcomes(engine, asking(1))
    assert {option.text for option in delivered.options} == {"Argon", "Ozone", "Tar", "Air"}


async def test_a_listed_term_is_made_the_key_and_the_others_stand_in_as_distractors():
    listed = "Argon\n- Neon (Ne)\n- Radon (R\n- `Xe` symbol"
    engine = Scripted(draft("Which gas glows lilac?", ["Argon", "Ozone"]), ideas=[listed], fact="It glows lilac.")
    [delivered] = await outcomes(engine, asking(1))
    assert {option.text for option in delivered.options} == {"Argon", "Ozone", "Neon", "`Xe`"}
    assert "Answer: Argon" in engine.asked[1].regex


async def test_a_draft_that_strays_from_its_fact_stops_at_its_stem_and_is_written_again_without_a_stimulus():
    strayed = draft("Which gas is cheapest?", stimulus="A shop sells gas.")
    engine = Scripted(strayed, draft("Which gas glows lilac?"), ideas=["Argon"], fact="It glows lilac in a tube.")
    assert (await outcomes(engine, asking(1)))[0] == "off_the_fact"
    first, second, rest = engine.asked
    assert rest.opening == "Question: Which gas glows lilac?\nExplanation:"
    assert (first.chat, "Stimulus" in first.regex, "Stimulus" in second.regex) == (second.chat, True, False)


@pytest.mark.parametrize(("key", "code"), [("6 × 12 = 72 pens", "working_in_key"), ("72 pens", "no_working")])
async def test_a_calculation_shows_its_working_in_the_explanation(key, code):
    engine = Scripted(*[draft("How many pens are in 6 rows of 12?", [key])] * 4)
    assert set(await outcomes(engine, asking(1, {"subject": "Maths"}))) == {code}


async def test_a_slip_is_corrected_and_distractors_are_derived_from_the_working():
    slipped = draft("A box has 6 rows of 12 pens. How many pens are there?", ["74"], explanation="6 × 12 = 74 pens.")
    [delivered] = await outcomes(Scripted(slipped), asking(1, {"subject": "Maths"}))
    assert (delivered.answer, delivered.explanation, len(delivered.options)) == ("72", "6 × 12 = 72 pens.", 4)


async def test_neither_a_keys_position_nor_its_length_gives_it_away():
    sizes = ["Ab", "Abc", "Abcd", "Abcdefg", "Abcdefgh", "Abcdefghi"]
    got = await outcomes(
        Scripted(*(draft(f"Which w{n} x{n} y{n}?", [f"Key{n:02}", *sizes]) for n in range(8))), asking(8)
    )
    positions = Counter([option.correct for option in each.options].index(True) for each in got)
    longer = Counter(sum(len(option.text) > 5 for option in each.options) for each in got)
    assert positions == longer == dict.fromkeys(range(4), 2)


async def test_each_stretch_of_a_document_gets_a_question_that_cites_it():
    passages = [Citation(passage_number=n, text=f"Passage {n} says that argon is inert.") for n in range(1, 7)]
    engine = Scripted(*(draft(f"Which w{n} x{n} y{n}?") for n in range(3)))
    got = await outcomes(engine, asking(3, passages=passages))
    assert sorted(each.citation.passage_number for each in got) == [1, 3, 5]
    assert all(any(each.citation.text in asked.chat[-1]["content"] for asked in engine.asked) for each in got)


@pytest.mark.parametrize(
    ("stimulus", "source"), [("A lamp glows lilac.", Question.QUOTED), ("A bulb is lit.", Question.MODEL_WRITTEN)]
)
async def test_a_stimulus_says_whether_it_is_quoted(stimulus, source):
    engine = Scripted(draft("Which gas is in it?", stimulus=stimulus))
    [delivered] = await outcomes(engine, asking(1, {"passage": "A lamp glows lilac. It holds argon."}))
    assert delivered.stimulus_source == source


@pytest.mark.parametrize(
    ("stimulus", "key", "kept"),
    [
        ("A lamp holds argon.", "Argon", False),
        ("A solution conducts.", "Ion", True),
        ("24 rolls fill 6 trays.", "4", True),
    ],
)
async def test_only_a_stimulus_that_names_the_key_is_dropped(stimulus, key, kept):
    [delivered] = await outcomes(Scripted(draft("What is in each?", [key, *GASES[1:]], stimulus=stimulus)), asking(1))
    assert bool(delivered.stimulus) is kept


async def test_a_raw_draft_is_not_checked():
    [delivered] = await outcomes(Scripted(draft("What does the diagram below show?")), asking(1, raw=True))
    assert not delivered.checks


async def test_a_caller_that_leaves_stops_the_drafts():
    engine = Scripted(draft("Which gas is first?"))
    stream = candidates(engine, by_rules, asking(5))
    await anext(stream)
    assert engine.waiting == 4
    await stream.aclose()
    assert engine.waiting == 0


async def test_spare_drafts_are_written_for_a_person_who_waits_but_only_checked_when_needed():
    async def counting(brief, question):
        checked.append(question.stem)
        return examine(question, brief)

    checked, engine = [], Scripted(Sample("Hello", True), draft("Which gas is second?"), draft("Which one is third?"))
    rejection, delivered = await outcomes(engine, asking(1, priority=Priority.NOW), counting)
    assert (rejection, delivered.stem, checked) == ("malformed", "Which gas is second?", ["Which gas is second?"])
    assert (len(engine.asked), engine.waiting) == (4, 0)


async def test_a_spare_draft_that_finishes_first_does_not_take_the_place_of_a_longer_one():
    class SlowAtFirst(Scripted):
        async def sample(self, request):
            samples = await super().sample(request)
            await asyncio.sleep(0.1 if "slow" in samples[0].text else 0)
            return samples

    engine = SlowAtFirst(draft("Which gas is slow?"), draft("Which is quick?"), draft("Which is brisk?"))
    [delivered] = await outcomes(engine, asking(1, {"objective": "explain"}, priority=Priority.NOW))
    assert delivered.stem == "Which gas is slow?"


async def test_spare_drafts_do_not_use_up_a_passage():
    engine = Scripted(draft("Which gas is in it?"))
    await outcomes(engine, asking(1, {"passage": "A lamp glows lilac. It holds argon."}, priority=Priority.NOW))
    assert len(engine.asked) == 1


async def test_a_true_false_set_is_half_true_however_its_drafts_fail():
    class Obedient(Scripted):
        async def sample(self, request):
            if truth := re.search("Answer: (True|False)", request.regex):
                return [Sample(f" So it is.\n{truth[0]}", True)]
            return await super().sample(request)

    stems = [f"The w{n} is an x{n} of y{n}." if n % 3 else f"Is w{n} a gas." for n in range(32)]
    engine = Obedient(*(draft(stem, ["True"]) for stem in stems))
    got = await outcomes(engine, asking(4, {"type": Question.TRUE_FALSE}, priority=Priority.NOW))
    assert "not_a_statement" in got
    assert Counter(each.answer for each in got if isinstance(each, Question)) == {"True": 2, "False": 2}


def test_an_adapter_is_never_applied_to_another_base():
    request = asking(1, adapter=Adapter(id="0" * 32, base_model="earlier"))
    with pytest.raises(FailedPrecondition, match="trained on earlier, but the model in use is scripted"):
        GenerationServicer(Scripted(), judge=None).GenerateCandidates(request, None)
