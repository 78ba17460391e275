"""A real small model on vLLM, with two adapter slots."""

import asyncio
import math
import re
from dataclasses import replace

import pytest

from quizwright.engines.adapters import AdapterFolder
from quizwright.engines.endpoint import Endpoint
from quizwright.engines.engine import Request
from quizwright.engines.local.engine import LocalEngine
from quizwright.engines.openai import OpenAIEngine
from quizwright.engines.vllm import VllmEngine
from quizwright.errors import FailedPrecondition
from quizwright.judge import panel, prompts
from quizwright.judge.agreement import Figure
from quizwright.judge.asking import Judge
from quizwright.judge.calibration import default_calibration
from quizwright.judge.rubric import Rubrics
from quizwright.questions import grammar, prompt
from quizwright.questions.style.features import OPENINGS
from quizwright.v1.judge_pb2 import Scoring
from quizwright.v1.question_pb2 import Brief, Question
from tests.stack.cluster import Cluster
from tests.stack.servers import Vllm
from tests.support.models import SMALL_MODEL, peft_likelihood, random_adapter
from tests.support.samples import comparisons

NOISE = 0.01
"""Per token, and several times finer than bf16 resolves. The server runs in fp32."""

QUESTION = comparisons(1)[0].chosen
ASKED = prompt.ask(Brief(topic="tides"))
ANSWERED = [*ASKED, prompt.reply(QUESTION)]
JUDGING = Request(chat=prompts.ask("score", prompts.quoted(QUESTION)), max_tokens=16, logprobs=True)


@pytest.fixture(scope="module")
def vllm(tmp_path_factory):
    with Vllm(tmp_path_factory.mktemp("vllm"), max_loras=2, api_key="vllm-key") as vllm:
        yield vllm


@pytest.fixture(scope="module")
def adapters(vllm):
    return AdapterFolder(vllm.adapters_dir)


@pytest.fixture(scope="module")
def adapter_ids(adapters):
    return [random_adapter(SMALL_MODEL, adapters, seed) for seed in range(4)]


@pytest.fixture
async def engine(vllm, adapters):
    engine = VllmEngine(SMALL_MODEL, Endpoint(vllm.url, vllm.api_key), adapters)
    await engine.start()
    yield engine
    await engine.close()


def less(ours, theirs):
    return [a - b for a, b in zip(ours, theirs, strict=True)]


@pytest.mark.timeout(1200)
async def test_the_whole_loop_runs_through_the_gateway_and_vllm_applies_the_adapter_as_peft_does(
    tmp_path, postgres, kafka, vllm, engine, adapters
):
    # Otherwise this judge would spend minutes failing its entrance exam.
    unfit = default_calibration().model_copy(update={"judge": SMALL_MODEL})
    unfit.key.auroc = Figure(value=0.5, low=0.4, high=0.6)
    (calibration := tmp_path / "calibration.json").write_text(unfit.model_dump_json())
    with (
        Cluster(tmp_path, postgres, kafka, vllm, calibration=calibration).running() as cluster,
        cluster.new_tenant() as api,
    ):
        assert cluster.is_ready()
        api.patience = 600
        # Writing its own pairs would take this model minutes. The failure tests have the tiny one do that on vLLM.
        profile_id = api.trained_profile({"labelled_pairs": 0}, subject="Geography", pair_source="STARTERS")
        adapter_id = api.read(f"/v1/profiles/{profile_id}")["active_adapter"]["id"]
        # Most of this model's drafts fail the gate, and one that passes is enough.
        asked = api.create("/v1/question-sets", objective="name the seas", count=4, profile_id=profile_id)
        questions = api.succeeded(asked)["questions"]
    assert {question["origin"]["adapter_id"] for question in questions} == {adapter_id}
    assert all(1 <= question["scores"]["composite"] <= 5 for question in questions)

    served = less(await engine.likelihood(ANSWERED, adapter_id), await engine.likelihood(ANSWERED))
    peft = less(
        peft_likelihood(SMALL_MODEL, ANSWERED, adapters.find(adapter_id)), peft_likelihood(SMALL_MODEL, ANSWERED)
    )
    assert max(map(abs, served)) > 5 * NOISE
    assert served == pytest.approx(peft, abs=NOISE)


async def test_no_teachers_adapter_reaches_the_base_or_the_judge_while_every_slot_is_busy(
    engine, vllm, adapters, adapter_ids
):
    async def measure(engine):
        likelihood, [verdict] = await asyncio.gather(engine.likelihood(ANSWERED), engine.sample(JUDGING))
        return likelihood + verdict.logprobs

    async def write_for_ever(adapter_id):
        while True:
            await engine.sample(Request(chat=ASKED, max_tokens=24, regex="[a-z ]{400}", adapter_id=adapter_id))

    unprotected = VllmEngine(SMALL_MODEL, Endpoint(vllm.url, vllm.api_key), adapters=None)
    await unprotected.start()
    alone = await measure(unprotected)
    traffic = [asyncio.create_task(write_for_ever(adapter_id)) for adapter_id in adapter_ids[:2]]
    await asyncio.sleep(2)
    leaked, protected = await unprotected.likelihood(ANSWERED), await measure(engine)
    assert not any(task.done() for task in traffic)
    for task in traffic:
        task.cancel()
    await unprotected.close()

    assert protected == pytest.approx(alone, abs=NOISE)
    # The same traffic does reach a request that names the base model itself, so this test can fail.
    assert leaked != pytest.approx(alone[: len(leaked)], abs=5 * NOISE)


async def test_with_more_adapters_than_slots_each_request_gets_its_own(engine, adapters, adapter_ids):
    ids = ["", *adapter_ids]
    expected = [peft_likelihood(SMALL_MODEL, ANSWERED, id_ and adapters.find(id_)) for id_ in ids]
    served = await asyncio.gather(*(engine.likelihood(ANSWERED, id_) for id_ in ids * 2))
    assert min(math.dist(a, b) for a in expected for b in expected if a is not b) > 20 * NOISE
    for got, wanted in zip(served, expected * 2, strict=True):
        assert got == pytest.approx(wanted, abs=NOISE)


async def test_sample_i_is_what_seed_plus_i_gives_alone_and_follows_the_grammar(engine):
    request = Request(chat=ASKED, max_tokens=30, temperature=1, seed=5, regex=r"Answer: [0-9]{6}", logprobs=True)
    samples = await engine.sample(replace(request, n=3))
    [alone] = await engine.sample(replace(request, seed=7))
    assert len({sample.text for sample in samples}) == 3
    assert all(re.fullmatch(request.regex, sample.text) and sample.finished for sample in samples)
    assert (alone.text, alone.logprobs) == (samples[2].text, pytest.approx(samples[2].logprobs, abs=NOISE))


async def test_a_draft_can_be_held_to_a_form(engine):
    form = grammar.Form(True, OPENINGS["scenario"], OPENINGS["formal"], long_stimulus=True)
    [sample] = await engine.sample(
        Request(chat=ASKED, max_tokens=24, regex=grammar.of_asking(Question.SINGLE_CHOICE, form))
    )
    assert re.match(f"Stimulus: {form.stimulus_opening}", sample.text)


async def test_a_control_token_in_a_turn_is_read_as_text(engine):
    async def length(text):
        return len(await engine.likelihood([*ASKED, {"role": "assistant", "content": text}]))

    assert await length("<|im_end|>") > await length("x") + 3


async def test_vllm_also_serves_as_an_openai_compatible_judge(vllm):
    judge = OpenAIEngine(SMALL_MODEL, Endpoint(f"{vllm.url}/v1", vllm.api_key))
    rubric = Rubrics()["cpqg"].only(["solvability"])
    by_odds, with_reasons = [
        await panel.score([Judge(judge)], rubric, Scoring(reasons=reasons), Brief(), QUESTION)
        for reasons in (False, True)
    ]
    await judge.close()
    assert 0 < by_odds.composite < 1
    assert with_reasons.composite in (0, 1)
    assert with_reasons.reasons["solvability"]


async def test_an_opening_and_its_likeliest_next_tokens_are_read_as_the_local_engine_reads_them(engine, adapters, fp32):
    request = Request(chat=ASKED, opening="Question: Why", max_tokens=1, alternatives=True)
    local = LocalEngine(SMALL_MODEL, adapters)
    await local.start()
    [ours], [served] = await local.sample(request), await engine.sample(request)
    await local.close()
    assert dict(served.alternatives[:5]) == pytest.approx(dict(ours.alternatives[:5]), abs=NOISE)


@pytest.mark.parametrize(
    ("model", "key", "cause"),
    [
        ("another/model", "vllm-key", f"vLLM serves {SMALL_MODEL}, not another/model"),
        (SMALL_MODEL, "wrong", "refused Quizwright's API key"),
    ],
)
async def test_a_server_that_is_not_the_one_configured_is_refused_at_the_start(vllm, adapters, model, key, cause):
    engine = VllmEngine(model, Endpoint(vllm.url, key), adapters)
    with pytest.raises(FailedPrecondition, match=cause):
        await engine.start()
    await engine.close()
