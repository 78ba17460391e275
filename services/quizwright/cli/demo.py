"""The whole loop on one machine, with a persona in the teacher's place, through the public API of a private server."""

import shutil
import tempfile
from pathlib import Path

from quizwright.cli import display, experiments, private, summary, teach
from quizwright.cli.client import EVALUATIONS, QUESTION_SETS, Client
from quizwright.cli.display import console
from quizwright.engines.adapters import AdapterFolder
from quizwright.messages import to_json
from quizwright.metrics.personas.exam import liking
from quizwright.metrics.presets import COURSES
from quizwright.runtime.settings import Settings
from quizwright.v1.bank_pb2 import QuestionSet
from quizwright.v1.metrics_pb2 import Evaluation
from quizwright.v1.preference_pb2 import Pair, Profile

_COURSE = COURSES["history"]
QUESTIONS = 5


async def demo(settings: Settings, out: Path, pairs: int, trials: int) -> None:
    private.log_to(out, settings)
    with tempfile.TemporaryDirectory(prefix="quizwright-demo-") as data:
        settings = private.with_data(settings, Path(data))
        async with private.serving(settings) as client:
            await _teach(client, AdapterFolder(settings.adapters), out, pairs, trials)
    console.print(f"The questions, both adapters and the evaluation are in {out}.")


async def _teach(client: Client, adapters: AdapterFolder, out: Path, pairs: int, trials: int) -> None:
    profile = Profile(display_name="Exam persona", subject=_COURSE.subject, topics=_COURSE.taught, choice_target=pairs)
    profile = await client.create("/v1/profiles", profile)
    while pair := await client.next_pair(profile.id):
        await client.choose(pair.id, Pair.A if liking(pair.a) >= liking(pair.b) else Pair.B)
    console.print(f"A persona who likes standardised exams has made {pairs} choices.")
    await teach.show_taste(client, profile.id)

    version = await teach.train(client, profile.id)
    for name, adapter in {"adapter": version.dpo, "adapter-sft": version.sft}.items():
        shutil.copytree(adapters.find(adapter.id), out / name, dirs_exist_ok=True)

    evaluation = Evaluation(profile_id=profile.id, trial_count=trials, topics=_COURSE.unseen)
    evaluation = await teach.run_job(client, EVALUATIONS, evaluation)
    await experiments.save(client, evaluation, out)
    (out / "report.json").replace(out / "evaluation.json")

    asked = QuestionSet(topic="the Underground Railroad", subject=_COURSE.subject, count=QUESTIONS)
    before = (await teach.run_job(client, QUESTION_SETS, asked)).questions
    asked.profile_id = profile.id
    after = (await teach.run_job(client, QUESTION_SETS, asked)).questions
    (out / "questions.jsonl").write_text("".join(to_json(each) + "\n" for each in after), encoding="utf-8")

    for sides in zip(before, after, strict=False):
        headings = (
            f"{when} (the persona gives {liking(it):.1f} of 5)"
            for when, it in zip(("Before", "After"), sides, strict=True)
        )
        display.side_by_side(asked.topic, dict(zip(headings, sides, strict=True)))
    console.print("Raw drafts on unseen topics, as the judge scores them:")
    summary.print_summary(evaluation)
