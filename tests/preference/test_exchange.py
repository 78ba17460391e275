import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from trl import is_conversational

from quizwright.errors import InvalidArgument
from quizwright.preference import exchange
from quizwright.questions import prompt, text
from quizwright.v1.preference_pb2 import Comparison, ExportChoicesRequest
from quizwright.v1.question_pb2 import Brief, Question
from tests.support.api import assert_problem
from tests.support.samples import comparisons, question

FORMATS = [ExportChoicesRequest.TRL, ExportChoicesRequest.OPENAI]
LETTERED = "Which gas is noble?\nA. Oxygen\nB. Argon\nAnswer: B\nExplanation: It is inert."
OTHER = "Which is a gas?\nA. Air\nB. Tar\nExplanation: So.\nAnswer: A"

pieces = st.sampled_from(["x", "é", " ", "\n", "\u2028", r"\(\frac12\)", "\nAnswer: ", "\nB. ", "Topic: ", '"', "```"])
texts = st.lists(pieces, max_size=5).map(lambda middle: f"x{''.join(middle)}y")
briefs = st.builds(
    Brief,
    topic=texts,
    subject=st.sampled_from(["", "Java", "Maths"]),
    passage=st.just("") | texts,
    instructions=st.just("") | texts,
    difficulty=st.integers(0, 3),
    bloom_level=st.integers(0, 6),
    language=st.sampled_from(["", "es", "zh"]),
)
questions = st.builds(question, texts, texts, texts, texts, stimulus=st.just("") | texts, explanation=texts)


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def said(role, content):
    return {"role": role, "content": content}


@given(st.builds(Comparison, brief=briefs, chosen=questions, rejected=questions), st.sampled_from(FORMATS))
def test_what_is_exported_imports_as_the_same_training_row(comparison, form):
    assume(comparison.chosen != comparison.rejected)
    [read] = exchange.read(b"".join(exchange.write([comparison], form)))
    assert prompt.ask(read.brief) == prompt.ask(comparison.brief)
    assert exchange.fingerprint(read) == exchange.fingerprint(comparison)


@pytest.mark.parametrize("kind", Question.Type.values()[1:])
def test_every_type_survives(kind):
    first, *_, last = (turn["content"] for turn in prompt.ask(Brief(type=kind)) * 2 if turn["role"] == "assistant")
    last = last.replace("Question: ", "Question: Now, ")
    given = Comparison(
        brief=Brief(topic="air", type=kind), chosen=text.parse(first, kind), rejected=text.parse(last, kind)
    )
    [read] = exchange.read(b"".join(exchange.write([given], ExportChoicesRequest.TRL)))
    assert (read.brief, read.chosen.type, text.render(read.chosen)) == (given.brief, kind, first)


def test_the_files_have_the_shapes_that_trl_and_openai_ask_for():
    for_trl, for_openai = (json.loads(next(exchange.write(comparisons(1), form))) for form in FORMATS)
    assert for_trl.keys() == {"prompt", "chosen", "rejected"}
    assert is_conversational(for_trl)
    assert [turn["role"] for turn in for_openai["input"]["messages"]] == ["system", "user"]
    assert [for_openai["preferred_output"], for_openai["non_preferred_output"]] == [
        for_trl["chosen"],
        for_trl["rejected"],
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": "Ask about gases.", "chosen": LETTERED, "rejected": OTHER, "score": 4},
        {
            side: [said("user", "Ask about gases."), said("assistant", each)]
            for side, each in [("chosen", LETTERED), ("rejected", OTHER)]
        },
        {
            "input": {"messages": [said("system", "Teach."), said("user", "Ask about gases.")], "tools": []},
            "preferred_output": [said("assistant", LETTERED)],
            "non_preferred_output": [said("assistant", OTHER)],
        },
    ],
    ids=["plain", "implicit prompt", "openai"],
)
def test_other_peoples_files_are_read(record):
    [read] = exchange.read(b"\xef\xbb\xbf\r\n" + jsonl(record).replace(b"}\n", b"}\r\n\r\n"))
    assert (read.brief.instructions, read.chosen.answer, read.rejected.answer) == ("Ask about gases.", "Argon", "Air")


@pytest.mark.parametrize(
    "written",
    [
        "**Question:** Which gas is noble?\n\nA) Oxygen\nB) Argon\n\n"
        "**Correct answer:** B) Argon\n**Explanation**: It is inert.",
        "Question: Which gas is noble?\r\n(a) Oxygen\r\n(b) Argon\r\nExplanation: It is inert.\r\nAnswer: argon",
        "Which gas is noble?\nOptions:\n- **A.** Oxygen\n- **B.** Argon\n**Answer: B**\nExplanation: It is inert.",
    ],
)
def test_a_lettered_question_reads_the_same_however_a_model_lays_it_out(written):
    [read] = exchange.read(jsonl({"prompt": "Gases", "chosen": written, "rejected": OTHER}))
    assert text.render(read.chosen) == text.render(
        question("Which gas is noble?", "Argon", "Oxygen", explanation="It is inert.")
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "line 2: it is not JSON"),
        (b"[" * 100_000, "line 2: it is nested too deeply"),
        (b"\xff", "line 2 is not UTF-8"),
        (jsonl({"prompt": "Gases", "completion": OTHER}), "line 2: it needs prompt, chosen and rejected"),
        (jsonl({"prompt": None, "chosen": OTHER, "rejected": OTHER}), "end with the user's text"),
        (jsonl({"prompt": "\ud800", "chosen": OTHER, "rejected": OTHER}), "line 2: .*surrogates"),
        (jsonl({"prompt": "x" * 2001, "chosen": OTHER, "rejected": OTHER}), "line 2: instructions has 2001"),
        (jsonl({"prompt": "Gases", "chosen": "x" * 24_000, "rejected": OTHER}), "over 24,000 bytes"),
        (
            jsonl({"prompt": "Gases", "chosen": "Hello!", "rejected": OTHER}),
            "line 2, the chosen reply: it needs a question",
        ),
        (
            jsonl({"prompt": "Gases", "chosen": OTHER, "rejected": OTHER[:-1] + "F"}),
            "the rejected reply: the key .F. is neither",
        ),
        (jsonl({"prompt": "Gases", "chosen": f"{OTHER}\n{LETTERED}", "rejected": OTHER}), "more than one question"),
        *(
            (jsonl({"prompt": "Gases", "chosen": written, "rejected": OTHER}), cause)
            for written, cause in [
                (OTHER, "the two replies are the same"),
                ("What is 2 + 3?\nAnswer: 5\nExplanation: Add.", "different types"),
                ("Which?\nA. x\nB. y\nAnswer: A", 'and "Explanation:"'),
                ("Question: Which?\nAnswer: x\nWrong answer: y", '"Wrong answer:" is out of place'),
                (f"Sure!\nQuestion: {LETTERED}", "text before"),
                ("Which?\n1. x\n2. y\nAnswer: 2\nExplanation: So.", "must each begin a line"),
                ("Which?\nA) x B) y\nAnswer: A\nExplanation: So.", "must each begin a line"),
            ]
        ),
    ],
    ids=range(18),
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(InvalidArgument, match=cause):
        exchange.read(jsonl({"prompt": "Gases", "chosen": LETTERED, "rejected": OTHER}) + line)


def test_imported_choices_are_trained_on_and_importing_again_adds_nothing(api):
    profile_id, content = (
        api.profile(choice_target=3),
        b"".join(exchange.write(comparisons(3), ExportChoicesRequest.TRL)),
    )
    choices = f"/v1/profiles/{profile_id}/choices"

    assert_problem(api.post(choices, content=content + b"{"), 400, "line 4")
    assert api.post(choices, content=content).json() == {"added_count": 3, "repeated_count": 0}
    assert api.post(choices, content=content).json() == {"added_count": 0, "repeated_count": 3}
    assert api.read(f"/v1/profiles/{profile_id}")["needs_training"]
    assert api.get(choices).content == content
    assert api.succeeded(api.create("/v1/training-jobs", profile_id=profile_id))["version"]["pair_count"] == 3


def test_a_profile_cannot_be_given_more_choices_than_can_be_trained_on(api):
    choices = f"/v1/profiles/{api.profile(choice_target=1)}/choices"
    lines = [jsonl({"prompt": f"Gas {n}", "chosen": LETTERED, "rejected": OTHER}) for n in range(2001)]
    assert_problem(api.post(choices, content=b"".join(lines)), 400, "more than 2,000")
    assert api.post(choices, content=b"".join(lines[1:])).json()["added_count"] == 2000
    assert_problem(api.post(choices, content=lines[0]), 409, "may have 2,000")
