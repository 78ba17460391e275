"""What a set asks of generation, and what it makes of the answers, through failures that no model shows on demand."""

from types import SimpleNamespace

from quizwright.bank import repeats, store, worker
from quizwright.bank.documents import store as documents
from quizwright.bank.review.store import revise
from quizwright.errors import Unavailable
from quizwright.gateway import store as keys
from quizwright.messages import new_id
from quizwright.preference.store import add_profile
from quizwright.runtime.caller import tenant
from quizwright.runtime.jobs.queue import TableQueue
from quizwright.v1.document_pb2 import Document, Reading
from quizwright.v1.generation_pb2 import Candidate
from quizwright.v1.job_pb2 import Job
from quizwright.v1.judge_pb2 import ScoreQuestionResponse
from quizwright.v1.preference_pb2 import Profile
from quizwright.v1.question_pb2 import Citation, Question, Scores
from quizwright.v1.review_pb2 import BankQuestion
from tests.support.jobs import Bench, feeding

DOWN = Unavailable("down")


def delivered(stem, **fields):
    return Candidate(question=Question(id=new_id("qst"), stem=stem, explanation="It follows.", **fields))


def rejected(code):
    return Candidate(rejection=code)


async def write_set(database, *streams, judge_fails=0, while_scoring=None, **asked):
    """Each stream is what one call for candidates gives: candidates, and perhaps then an error."""
    bench, remaining, requests, scored = Bench(database), iter(streams), [], []

    async def generate(request):
        requests.append(request)
        for step in next(remaining):
            if isinstance(step, Exception):
                raise step
            yield step

    async def score(request, **options):
        scored.append(request)
        if len(scored) <= judge_fails:
            raise DOWN
        if while_scoring:
            await while_scoring(request.question)
            return ScoreQuestionResponse(scores=Scores(composite=4))
        return ScoreQuestionResponse()

    stubs = SimpleNamespace(GenerateCandidates=generate), SimpleNamespace(ScoreQuestion=score)
    set_id = await bench.submit(**asked)
    async with feeding(TableQueue(database, 1), bench.worker(worker.SetWriter(database, *stubs), job_attempts=3)):
        events = await bench.history(set_id)
    job = await bench.api.get(set_id)
    job.questions.extend(await database.read(store.list_questions, tenant(), set_id))
    return SimpleNamespace(job=job, requests=requests, scored=scored, events=events)


async def school(database):
    await database.write(keys.add_key, "school", "school")
    return await database.read(keys.tenant_of, "school")


async def test_an_interrupted_set_carries_on_from_its_questions_and_its_rejections(database):
    before, after = (
        [delivered("a"), rejected("x"), DOWN],
        [rejected("x"), delivered("b"), rejected("y"), delivered("c")],
    )
    run = await write_set(database, before, after, count=3)
    first, resumed = run.requests

    assert (run.job.state, [question.stem for question in run.job.questions]) == (Job.SUCCEEDED, ["a", "b", "c"])
    assert (run.job.rejections, run.job.shortfall) == ({"x": 2, "y": 1}, "")
    assert (resumed.count, list(resumed.taken), resumed.seed != first.seed) == (2, [Question(stem="a")], True)
    assert not any(question.HasField("scores") for question in run.job.questions)


async def test_a_short_set_says_why_and_is_not_written_again_when_scoring_fails(database):
    run = await write_set(
        database, [rejected("x"), rejected("y"), delivered("a"), rejected("y")], count=3, judge_fails=1
    )
    assert (run.job.state, len(run.requests), len(run.scored)) == (Job.SUCCEEDED, 1, 2)
    assert run.job.shortfall == "requested 3, delivered 1: the other drafts were rejected for y (2), x (1)"


async def test_a_run_of_rejections_shows_as_progress_and_an_empty_set_fails_with_them(database):
    run = await write_set(database, [rejected("x")] * 3, count=2)
    assert [event.progress.rejected for event in run.events if event.HasField("progress")] == [0, 1, 2, 3]
    assert (run.job.state, run.job.rejections, run.job.error) == (Job.FAILED, {"x": 3}, run.job.shortfall)


async def test_rejections_alone_do_not_keep_a_failing_set_alive(database):
    run = await write_set(database, *[[rejected("x"), DOWN]] * 3, count=1)
    assert run.job.error == "gave up after 3 attempts: down"


async def test_a_set_may_not_repeat_the_newest_questions_of_its_own_profile(database, monkeypatch):
    monkeypatch.setattr(worker, "REMEMBERED", 3)
    for profile_id in ("prof_1", "prof_2"):
        await database.write(add_profile, await school(database), Profile(id=profile_id))
    for profile_id, stems in (("prof_1", "ab"), ("prof_1", "cd"), ("prof_2", "y"), ("", "z")):
        await write_set(database, map(delivered, stems), count=len(stems), profile_id=profile_id)

    run = await write_set(database, [delivered("e"), DOWN], [delivered("f")], count=2, profile_id="prof_1")
    assert ["".join(question.stem for question in request.taken) for request in run.requests] == ["dcb", "edcb"]


async def test_a_draft_that_repeats_an_older_question_of_the_profile_is_written_again(database, monkeypatch):
    monkeypatch.setattr(worker, "REMEMBERED", 0)
    monkeypatch.setattr(repeats, "COMPARED", 2)
    for profile_id in ("prof_1", "prof_2"):
        await database.write(add_profile, await school(database), Profile(id=profile_id))
    nile, again = "Which river runs through Cairo?", "Through Cairo runs which great river?"
    bank = [delivered(stem, answer="The Nile") for stem in ("What floods?", "What is long?", nile, "What is blue?")]
    await write_set(database, bank, count=4, profile_id="prof_1")

    run = await write_set(database, [delivered(again, answer="Nile")], [delivered("b")], count=1, profile_id="prof_1")
    assert ([each.stem for each in run.job.questions], run.job.rejections) == (["b"], {"duplicate_question": 1})
    assert [[each.stem for each in request.taken] for request in run.requests] == [[], [nile]]

    stubborn = await write_set(database, *[[delivered(again, answer="Nile")]] * 9, count=1, profile_id="prof_1")
    assert stubborn.job.rejections == {"duplicate_question": worker.ROUNDS}
    other = await write_set(database, [delivered(again, answer="Nile")], count=1, profile_id="prof_2")
    assert other.job.state == Job.SUCCEEDED


def test_very_long_questions_cannot_overfill_the_request_for_drafts():
    taken = list(repeats.taken([Question(stem="x" * 20_000, stimulus="é" * 20_000)] * 1000))
    assert 0 < sum(each.ByteSize() for each in taken) <= repeats.MAX_TAKEN_BYTES


async def test_a_score_that_comes_late_spares_an_edit_and_an_approval(database):
    async def review(question):
        edit = Question(id=question.id, stem="edited") if question.stem == "a" else None
        await database.write(revise, tenant(), question.id, "", BankQuestion.APPROVED, edit)

    run = await write_set(database, [delivered("a"), delivered("b")], count=2, while_scoring=review)
    assert [(each.stem, each.scores.composite) for each in run.job.questions] == [("edited", 0), ("b", 4)]
    kept = await database.read(store.get_question, tenant(), run.job.questions[1].id)
    assert kept.review == BankQuestion.APPROVED


async def test_a_resumed_set_covers_the_rest_of_its_document_and_is_scored_against_its_citations(database):
    passages = [Citation(passage_number=n, text=f"Passage {n}.") for n in range(1, 7)]
    reading = Reading(document=Document(id="doc_1"), passages=passages)
    await database.write(documents.add_document, await school(database), reading)

    before, after = [delivered("a", citation=passages[2]), DOWN], [delivered("b", citation=passages[5])]
    run = await write_set(database, before, after, count=3, document_id="doc_1")
    sent = [[passage.passage_number for passage in request.passages] for request in run.requests]
    assert sent == [[1, 2, 3, 4, 5, 6], [1, 2, 5, 6]]
    assert [request.brief.passage for request in run.scored] == ["Passage 3.", "Passage 6."]


async def test_a_set_whose_document_was_deleted_fails_and_says_so(database):
    run = await write_set(database, count=1, document_id="doc_1")
    assert (run.job.state, run.job.error) == (Job.FAILED, "there is no document with the id 'doc_1'")
