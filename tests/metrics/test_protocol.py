import json
from collections import Counter
from contextlib import closing
from statistics import fmean, stdev
from types import SimpleNamespace

import pytest

from quizwright.metrics.cpqg import store
from quizwright.metrics.cpqg.prompting import ATTEMPTS, SEEDS, Prompter
from quizwright.runtime.database import Database
from quizwright.v1.judge_pb2 import ScoreQuestionResponse
from quizwright.v1.metrics_pb2 import Evaluation
from quizwright.v1.problem_pb2 import TaggedPrompt, WorkedProblem
from quizwright.v1.prompt_set_pb2 import PromptSet
from quizwright.v1.question_pb2 import Scores
from tests.support.api import assert_problem
from tests.support.problems import gsm8k, gsm8k_row, jsonl, rated
from tests.support.product import quizwright

SMALL = {"generations": 2, "example_pool": 12, "reply_tokens": 128}


@pytest.fixture
def prompt_set(up, api):
    """The tiny model cannot write a prompt, so these nine problems are given the seeds'."""
    set_id = api.upload("/v1/prompt-sets", "pens.jsonl", gsm8k(9)).rpartition("/")[2]
    with closing(Database(up.settings["database_url"])) as database, database.engine.begin() as connection:
        for number, seed in enumerate(SEEDS):
            store.keep_prompt(connection, set_id, number, seed.prompt)
    return set_id


def test_the_papers_comparison_tunes_once_on_other_problems_than_it_tests(up, api, prompt_set, tmp_path):
    (problems := tmp_path / "again.jsonl").write_text(gsm8k(9))
    up.corpus.write_text(jsonl(map(gsm8k_row, range(2, 13))))
    protocol = json.dumps(SMALL | {"tuning": {"corpus": "squares"}})
    options = [f"--problems={problems}", f"--protocol={protocol}", f"--out={tmp_path}"]
    result = quizwright("submit", "experiment", "--preset=cpqg", "--trials=2", *options, **api.access)
    assert result.returncode == 0, result.stderr
    arms = {arm["name"]: arm for arm in json.loads(result.stdout)["arms"]}
    trials = list(map(json.loads, (tmp_path / "trials.jsonl").read_text().splitlines()))

    tunings = {
        tuple(it["round"] for it in job["tuned_rounds"]): job["tuned_rounds"] for job in api.every("/v1/training-jobs")
    }
    assert len(list(api.every("/v1/training-jobs"))) == len(tunings) == 3
    (first, second), [answering], [qgt] = (
        tunings[it] for it in [("REASONING", "ANSWERING"), ("ANSWERING",), ("QUESTIONS",)]
    )
    assert (first["held_out_count"], first["problem_count"], qgt["problem_count"]) == (6, 5, 3)
    tuned = {"qgt": qgt, "cpqg": second, "without-cot": answering, "without-pe": second, "without-rd": first}
    assert {name: arm["adapter"] for name, arm in arms.items() if "adapter" in arm} == {
        name: each["adapter"] for name, each in tuned.items()
    }

    asked = [(trial["generation"], trial["brief"]["instructions"]) for trial in trials]
    assert asked == [(generation, seed.prompt.text) for generation in (1, 2) for seed in SEEDS[:2]]
    scores = [trial["questions"]["base"]["scores"]["dimensions"]["solvability"] for trial in trials]
    assert arms["base"]["deviations"]["solvability"] == pytest.approx(stdev([fmean(scores[:2]), fmean(scores[2:])]))
    assert {name for name, arm in arms.items() if arm["solved"]["sample_size"] == 2} == {
        "base",
        "cpqg",
        "without-cot",
        "without-rd",
    }
    assert [arms["reference"]["dimensions"][it]["sample_size"] for it in ("question_type", "solvability")] == [0, 2]
    for name, arm in arms.items():
        scored = [trial["questions"][name]["scores"]["dimensions"] for trial in trials if name in trial["questions"]]
        failed = Counter(it.split("_")[0] for each in scored for it, score in each.items() if score < 0.5)
        counted = Counter(kind.split("_")[0] for kind in Counter(arm["faults"]).elements())
        assert counted == Counter({it: failed[it] for it in ("solvability", "explanation", "answer")})
    assert all(each in (tmp_path / "report.html").read_text() for each in ("0.94", "With no judge", "<polyline"))


def test_examples_are_picked_by_score_and_the_questions_can_be_rated(api, prompt_set):
    protocol = SMALL | {"prompt_set_id": prompt_set, "generations": 1, "rubric": "five-criteria"}
    path = api.create(
        "/v1/evaluations", preset="few-shot", only_arms=["1-poor", "1-good"], trial_count=3, protocol=protocol
    )
    poor, good = (arm["example_score"] for arm in api.succeeded(path)["arms"])
    assert abs(poor - 0.5) <= abs(good - 0.5) and poor <= good
    assert "Mean score of the examples" in api.get(f"{path}/report").text

    sheet = api.get(f"{path}/rating-sheet").content
    first = sheet.decode().split("\r\n")[1].partition(",")[0]
    for rater, content in [
        ("a", rated(sheet, lambda *cell: "No")),
        *((it, rated(sheet, lambda item, _: "Yes" if item == first else "No")) for it in "ab"),
    ]:
        api.put(f"{path}/ratings", params={"rater": rater}, content=content).raise_for_status()
    agreement = api.read(f"{path}/agreement")
    assert (agreement["raters"], agreement["among_raters"]["clarity"]["mean"]) == (["a", "b"], 1)


def test_a_noisy_arm_is_scored_against_what_was_meant_and_another_set_is_a_reference(api, prompt_set):
    other = api.upload("/v1/prompt-sets", "other.jsonl", gsm8k(2)).rpartition("/")[2]
    protocol = SMALL | {"prompt_set_id": prompt_set, "generations": 1, "reference_set_ids": [other]}
    path = api.create("/v1/evaluations", preset="robustness", trial_count=3, protocol=protocol)
    *_, reference = api.succeeded(path)["arms"]
    assert (reference["name"], reference["reference"]["title"], reference["question_count"]) == (
        "reference-2",
        "other.jsonl",
        2,
    )
    for trial in api.every(f"{path}/trials"):
        assert set(trial["briefs"]) == set(trial["questions"]) - {"cpqg", "noisy-words"}
        assert trial["briefs"].get("noisy-types", {}).get("type") != trial["brief"]["type"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"preset": "alignment", "protocol": {}}, 400, "goes only with cpqg"),
        ({"protocol": {"rubric": "beauty"}}, 400, "no rubric 'beauty'"),
        ({"protocol": {"other_models": ["big"]}}, 400, "no other model called 'big'"),
        ({"protocol": {"tuning": {"rounds": ["REASONING"]}}}, 400, "sets its own rounds"),
        ({"protocol": {"tuning": {"corpus": "cubes"}}}, 400, "no corpus called 'cubes'"),
        ({"protocol": {"prompt_set_id": "pset_1"}}, 404, "no prompt set"),
        ({"protocol": {"reference_set_ids": ["pset_1"]}}, 404, "no prompt set"),
    ],
)
def test_a_protocol_that_is_asked_for_wrongly_is_refused(api, body, status, cause):
    assert_problem(api.post("/v1/evaluations", json={"preset": "cpqg"} | body), status, cause)


async def test_a_problem_is_tried_again_until_its_prompt_passes_and_is_passed_over_if_none_does():
    tries = Counter()

    async def reverse(asked, **_):
        tries[stem := asked.problem.stem] += 1
        text = (
            f"My class {len(stem)} has a test next week and needs practice. Please set an open-ended question on sums."
        )
        thin = stem == "late" and tries[stem] < 3
        return TaggedPrompt(text="Sums." if thin else text, knowledge_point="sums", type="OPEN_RESPONSE")

    async def score(asked, **_):
        return ScoreQuestionResponse(scores=Scores(composite=asked.question.stem != "unrelated"))

    async def write(keep, event):
        return keep.keywords["prompt"]

    peers = SimpleNamespace(
        generation=SimpleNamespace(ReversePrompt=reverse), judge=SimpleNamespace(ScoreQuestion=score)
    )
    problems = [WorkedProblem(stem=each) for each in ("unrelated", "late", "fine!", "unneeded", "for tuning")]
    lease = SimpleNamespace(write=write, resource=Evaluation(model="m"))
    prompter = Prompter(lease, peers, PromptSet(test_count=4), problems)
    for _ in range(2):
        assert [each.stem for each in await prompter.for_testing(2)] == ["late", "fine!"]
    assert tries == {"unrelated": ATTEMPTS, "late": 3, "fine!": 1}
    assert [each.stem for each in await prompter.for_tuning(9)] == ["for tuning"]

    lease.resource.model = "another"
    await prompter.for_testing(2)
    assert tries["unrelated"] == ATTEMPTS
    await prompter.for_testing(4)
    assert tries["unrelated"] == 2 * ATTEMPTS
