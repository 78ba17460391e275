import json
import random
from collections import Counter

import pytest

from quizwright.preference import exchange
from quizwright.training.promotion import Sample, decide
from quizwright.v1.preference_pb2 import Comparison, Leaning, Profile, Taste
from quizwright.v1.question_pb2 import Brief
from tests.support.api import assert_problem
from tests.support.auditions import auditioned, running_on, trained
from tests.support.product import Up
from tests.support.samples import question, shop_question

LIKES_A_STIMULUS = Taste(leanings=[Leaning(feature="stimulus", weight=2)])
FIRM = {"sft_epochs": 6, "sft_learning_rate": 3e-3}


def sample(stimuli, delivered=16, same=False, **rejections):
    def written(n):
        said = " ".join(f"word{0 if same else n}x{at}" for at in range(8))
        return question(f"{said}?", "Yes", "No", stimulus="Read this." * (n < stimuli))

    return Sample(16, list(map(written, range(delivered))), Counter(rejections))


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        (sample(14, off_the_fact=12, disputed_key=4), None),
        (sample(5), "It does not clearly match your taste better than version 2: it won 53%"),
        (sample(0), "it won 38% of comparisons"),
        (sample(16, unfinished=9), "ran on or could not be read: 9 of 25, against 0 of 18"),
        (sample(16, unconfirmed_key=14), "were unsound: 14 of 30, against 2 of 18"),
        (sample(16, delivered=9), "in its sets empty: 7 of 16, against 0 of 16"),
        (sample(16, same=True), "It repeats itself"),
        (sample(0, delivered=0), "It delivered no question"),
    ],
)
def test_an_adapter_is_promoted_only_for_a_gain_in_taste_with_no_loss(candidate, reason):
    promotion = decide({"stimulus": 1}, candidate, sample(4, unconfirmed_key=2), "version 2")
    assert promotion.promoted == (reason is None)
    assert not promotion.reasons if promotion.promoted else reason in promotion.reasons[0]


def for_a_stimulus(count=12):
    rng, choices = random.Random(0), []
    for _ in range(count):
        chosen, rejected = shop_question(rng), shop_question(rng)
        chosen.stimulus, rejected.stimulus = "A shop sells pens.", ""
        choices.append(Comparison(brief=Brief(topic="sums", subject="Retail"), chosen=chosen, rejected=rejected))
    return choices


def flipped(choice):
    return Comparison(brief=choice.brief, chosen=choice.rejected, rejected=choice.chosen)


@pytest.mark.parametrize(
    ("spoilt", "reason"),
    [
        (flipped, "match your taste"),
        (lambda each: running_on(each, 30), "ran on"),
    ],
    ids=["flipped labels", "runs on"],
)
async def test_a_badly_trained_adapter_is_refused(tiny_model, tmp_path, spoilt, reason):
    adapter = trained(tiny_model, tmp_path, list(map(spoilt, for_a_stimulus())), **FIRM)
    promotion = await auditioned(tmp_path, adapter, Profile(subject="Retail", topics=["sums"]), LIKES_A_STIMULUS)
    assert not promotion.promoted
    assert reason in " ".join(promotion.reasons)


def train(api, profile_id, choices=(), **recipe):
    if choices:
        api.post(f"/v1/profiles/{profile_id}/choices", content=b"".join(exchange.write(choices, 0))).raise_for_status()
    job = api.create("/v1/training-jobs", profile_id=profile_id, recipe={"labelled_pairs": 0, **recipe})
    return api.succeeded(job)["version"]


def test_a_better_adapter_becomes_active_and_one_that_is_no_better_leaves_the_profile_as_it_was(tiny_model, tmp_path):
    # How often the tiny model writes a stimulus differs from machine to machine, so its rival always writes one.
    with Up(tmp_path, tiny_model, api_key="first", promotion_questions=0) as up, up.api() as api:
        path = f"/v1/profiles/{(profile_id := api.profile(topics=['sums'], pair_source='STARTERS'))}"
        train(api, profile_id, for_a_stimulus(4), **FIRM)

    with Up(tmp_path, tiny_model, api_key="first") as up, up.api() as api:
        better = train(api, profile_id, list(map(flipped, for_a_stimulus(20)[4:])), sft_learning_rate=1e-3)
        assert better["promotion"]["promoted"], json.dumps(better["promotion"])
        before, idle = api.read(path), train(api, profile_id, sft_learning_rate=1e-7, dpo_learning_rate=1e-7)
        assert "better than version 2" in idle["promotion"]["reasons"][0]
        assert api.read(path) == before
        assert (before["active_adapter"], before["needs_training"]) == (better["dpo"], False)
        assert_problem(api.post(f"{path}/adapter-versions/3/restore"), 409, "version 3 was never promoted")
        assert api.get(f"{path}/adapter-versions/3/download").is_success
