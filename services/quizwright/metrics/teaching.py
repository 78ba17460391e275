"""Having a persona do what a teacher does: take a diagnostic, and have its profile trained."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from quizwright.metrics.persona import PERSONAS
from quizwright.metrics.presets import COURSES, Course, Design
from quizwright.metrics.trials import Contender, Peers, succeeded
from quizwright.metrics.writing import Writing
from quizwright.runtime.concurrency import for_each
from quizwright.v1 import preference_pb2 as pb
from quizwright.v1 import training_pb2 as training
from quizwright.v1.generation_pb2 import GenerateCandidatesRequest
from quizwright.v1.job_pb2 import Job
from quizwright.v1.metrics_pb2 import Evaluation, Study
from quizwright.v1.model_pb2 import Adapter, Priority
from quizwright.v1.question_pb2 import Brief
from quizwright.v1.style_pb2 import Style
from quizwright.v1.training_pb2 import Recipe

CHOICES = 25
_RECIPES = {
    "paper": Recipe(method=Recipe.PAPER),
    "default": Recipe(method=Recipe.TASTE),
    "unlabelled": Recipe(method=Recipe.TASTE, labelled_pairs=0),
}


@dataclass(frozen=True)
class Teacher:
    """Every step can be repeated, and an evaluation with the same seed and models finds it done."""

    peers: Peers
    writing: Writing
    evaluation: Evaluation
    study: Study

    async def contender(self, name: str, design: Design) -> Contender:
        style = Style(without=map(Style.Part.Value, design.without))
        if design.choices:
            asked = pb.GetTasteRequest(profile_id=await self._diagnosed(), first_choices=design.choices)
            taste = await self.peers.preference.GetTaste(asked)
            style.MergeFrom(taste.style)
            self.study.taste[:] = taste.summary
        if design.examples:
            style.examples.extend(await self._best_chosen(design.examples))
        return Contender(name, await self._adapter(design.adapter or ""), style, design.reseeded)

    async def _best_chosen(self, count: int) -> list[Style.Example]:
        """Those that the persona itself likes best, and the best last, so that few-shot is at its strongest."""
        asked = pb.ListComparisonsRequest(profile_id=await self._diagnosed())
        persona, choices = (
            PERSONAS[self.study.persona],
            (await self.peers.preference.ListComparisons(asked)).comparisons,
        )
        likings = [await persona.liking(self.peers.judge, each.chosen) or 0 for each in choices]
        best = sorted(zip(likings, choices, strict=True), key=lambda each: each[0])[-count:]
        return [Style.Example(brief=each.brief, question=each.chosen) for _, each in best]

    async def _adapter(self, kind: str) -> Adapter:
        match kind:
            case "paper" | "paper-sft":
                version = await self._trained(await self._sampled(), "paper")
                return version.dpo if kind == "paper" else version.sft
            case "default" | "promoted":
                version = await self._trained(await self._diagnosed(), "default")
                if not version.HasField("promotion"):
                    return version.dpo
                self.study.promotion.CopyFrom(version.promotion)
                return version.dpo if kind == "default" or version.promotion.promoted else Adapter()
            case "unlabelled":
                return (await self._trained(await self._diagnosed(), kind)).dpo
        return Adapter()

    async def _diagnosed(self) -> str:
        """A persona answers at once, so it meets only starter pairs, as a teacher does who outruns the model."""
        profile_id, preference = (await self._profile("starter pairs")).id, self.peers.preference
        while not (got := await preference.GetNextPair(pb.GetNextPairRequest(profile_id=profile_id))).complete:
            choice = pb.Choice(verdict=await self._choose(got.pair))
            await preference.SetChoice(pb.SetChoiceRequest(pair_id=got.pair.id, choice=choice))
        return profile_id

    async def _sampled(self) -> str:
        """The paper's diagnostic: two raw samples of the base model for each topic."""
        profile, choices = await self._profile("plain samples"), dict[int, pb.Comparison]()

        async def choose(number: int) -> None:
            brief = Brief(topic=self._course.taught[number % len(self._course.taught)], subject=self._course.subject)
            seed = (self.evaluation.seed + number) % 2**32
            asked = GenerateCandidatesRequest(brief=brief, count=2, seed=seed, raw=True, priority=Priority.BACKGROUND)
            if len(sides := list((await self.writing(asked)).questions)) == 2:
                verdict = await self._choose(pb.Pair(a=sides[0], b=sides[1]))
                chosen, rejected = sides if verdict == pb.Pair.A else reversed(sides)
                choices[number] = pb.Comparison(brief=brief, chosen=chosen, rejected=rejected)

        if not profile.choice_count:
            await for_each(range(CHOICES), choose, at_once=CHOICES)
            in_order = [choices[number] for number in sorted(choices)]
            await self.peers.preference.AddChoices(pb.AddChoicesRequest(profile_id=profile.id, comparisons=in_order))
        return profile.id

    async def _choose(self, pair: pb.Pair) -> pb.Pair.Verdict.ValueType:
        return await PERSONAS[self.study.persona].choose(self.peers.judge, pair, self.evaluation.seed)

    async def _profile(self, pairs: str) -> pb.Profile:
        profile = pb.Profile(
            display_name=f"The {self.study.persona} persona, on {pairs}",
            subject=self._course.subject,
            topics=self._course.taught,
            choice_target=CHOICES,
            pair_source=pb.Profile.STARTERS,
        )
        same = f"{profile} {self.evaluation.seed} {self.evaluation.model} {' '.join(self.evaluation.judges)}"
        asked = pb.CreateProfileRequest(profile=profile, request_id=hashlib.sha256(same.encode()).hexdigest())
        return await self.peers.preference.CreateProfile(asked)

    async def _trained(self, profile_id: str, name: str) -> training.AdapterVersion:
        service = self.peers.training
        job = training.TrainingJob(profile_id=profile_id, recipe=_RECIPES[name], keep_inactive=name != "default")
        listed = await service.ListTrainingJobs(training.ListTrainingJobsRequest(profile_id=profile_id))
        alike = [each for each in listed.training_jobs if each.keep_inactive == job.keep_inactive]
        # The first, since any later one would have had to beat it at the promotion gate.
        earlier = next((each for each in reversed(alike) if each.state not in (Job.FAILED, Job.CANCELLED)), None)
        job = earlier or await service.CreateTrainingJob(training.CreateTrainingJobRequest(training_job=job))
        return (await succeeded(service, job.id, f"the study {self.study.name}")).version

    @cached_property
    def _course(self) -> Course:
        return COURSES[self.study.course]
