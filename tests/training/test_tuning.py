import json

import pytest

from tests.support.api import assert_problem
from tests.support.problems import jsonl, open_math_row
from tests.support.product import quizwright


def test_a_tuning_runs_from_the_queue_and_leaves_only_its_adapters(up, api):
    up.corpus.write_text(jsonl(map(open_math_row, range(8))))
    (abandoned := up.data / "adapters" / ".tunings" / "train_1").mkdir(parents=True)
    result = quizwright("submit", "tuning", "squares", '--settings={"problem_count": 6}', **api.access)
    assert result.returncode == 0, result.stderr

    rounds = json.loads(result.stdout)["tuned_rounds"]
    assert [(each["round"], each["problem_count"]) for each in rounds] == [("REASONING", 6), ("ANSWERING", 6)]
    assert all((up.data / "adapters" / each["adapter"]["id"]).is_dir() for each in rounds)
    assert list(abandoned.parent.iterdir()) == []

    up.corpus.write_text("\n{")
    assert "line 2 is not JSON" in api.ended(api.create("/v1/training-jobs", tuning={"corpus": "squares"}))["error"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"tuning": {"corpus": "other.jsonl"}}, "no corpus called 'other.jsonl': the corpora are squares"),
        ({"tuning": {"corpus": "squares"}, "profile_id": "prof_1"}, "takes no profile_id"),
        ({"tuning": {"corpus": "squares", "rounds": ["QUESTIONS"]}}, "needs prompts"),
        ({"tuning": {"corpus": "squares", "rounds": ["ANSWERING", "ANSWERING"]}}, "once"),
    ],
)
def test_a_tuning_that_is_asked_for_wrongly_is_refused(api, body, cause):
    assert_problem(api.post("/v1/training-jobs", json=body), 400, cause)
