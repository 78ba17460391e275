import csv
import io

import numpy as np
import pytest

from quizwright.errors import InvalidArgument
from quizwright.metrics.rating import kappa, sheet
from quizwright.v1.judge_pb2 import Rubric, Scale
from quizwright.v1.metrics_pb2 import Trial
from quizwright.v1.question_pb2 import Brief, Question, Scores
from tests.support.problems import rated

RUBRIC = Rubric(
    dimensions={"question_type": "Is it the type?"},
    scales={"question_type": Scale(replies={"Yes": 1, "Half": 0.5, "No": 0})},
)


def scored(stem, score):
    return Question(stem=stem, answer="-5", scores=Scores(dimensions={"question_type": score}))


TRIALS = [
    Trial(number=n, brief=Brief(topic="sums"), questions={"ours": scored("=1+1", 0.9), "theirs": scored("Größe?", 0.4)})
    for n in range(1, 11)
]
ITEMS = sheet.items("eval_1", TRIALS)
BLANK = sheet.write(ITEMS, RUBRIC, 200)


def as_the_judge(item, criterion):
    return "Yes" if ITEMS[item][1].stem == "=1+1" else "Half"


def test_a_sheet_hides_arms_and_scores_in_its_cells_and_its_order_and_runs_no_formula():
    _, *rows = csv.reader(io.StringIO(BLANK.decode("utf-8-sig")))
    assert {tuple(row[1:]) for row in rows} == {("Topic: sums", stem, "", "", "'-5") for stem in ("'=1+1", "Größe?")}
    assert len({row[2] for row in rows[::2]}) == len({row[2] for row in rows[:10]}) == 2
    assert BLANK.startswith(sheet.write(ITEMS, RUBRIC, 5))


def test_a_sheet_as_people_save_it_reads_like_a_clean_one():
    clean = sheet.read(rated(BLANK, as_the_judge), ITEMS, RUBRIC)
    saved = rated(BLANK, lambda *cell: {"Yes": " YES", "Half": "0,5"}[as_the_judge(*cell)], delimiter=";")
    untidy = b"\xef\xbb\xbfMy ratings;;\r\n\r\n" + saved.replace(b"question_type", b"Question Type") + b";;;\r\n"
    assert sheet.read(untidy, ITEMS, RUBRIC) == clean
    assert sorted(each.scores["question_type"] for each in clean.items.values()) == [0.5] * 10 + [1] * 10


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BLANK, "has no ratings"),
        (b"a,b\n1,2", "lost its header"),
        (rated(BLANK, lambda *cell: "Maybe"), "row 2: question_type is .Maybe., and must be one of No, Half, Yes"),
        (b"item,question_type\nq1,Yes", "row 2: .q1. is not an item"),
        (b"item,question_type\n" + f"{next(iter(ITEMS))},Yes\n".encode() * 2, "row 3: .* is rated twice"),
    ],
    ids=["blank", "headless", "off the scale", "another evaluation's", "twice"],
)
def test_a_sheet_that_cannot_be_used_says_why(content, cause):
    with pytest.raises(InvalidArgument, match=cause):
        sheet.read(content, ITEMS, RUBRIC)


def test_kappa_is_cohens_over_the_items_that_both_rated():
    # They agree on 70%, where chance gives 50%.
    one, other = np.array([(1, 1)] * 20 + [(1, 0)] * 5 + [(0, 1)] * 10 + [(0, 0)] * 15 + [(1, np.nan)] * 9).T
    found = kappa.mean_kappa([(one, other)])
    assert (found.sample_size, found.mean) == (50, pytest.approx(0.4))
    assert 0.05 < found.low < 0.25 and 0.55 < found.high < 0.75
    assert not kappa.mean_kappa([(np.ones(9), np.ones(9))]).HasField("mean")


def test_agreement_is_among_the_raters_and_with_the_judges_nearest_score():
    same, constant = (sheet.read(rated(BLANK, rate), ITEMS, RUBRIC) for rate in (as_the_judge, lambda *cell: "Yes"))
    found = kappa.agreement([same, constant], ITEMS, RUBRIC)
    assert (found.among_raters["question_type"].mean, found.with_judge["question_type"].mean) == (0, 0.5)
    assert kappa.agreement([same], ITEMS, RUBRIC).among_raters["question_type"].sample_size == 0
    assert kappa.agreement([], ITEMS, RUBRIC).with_judge["question_type"].sample_size == 0
