"""Checking what an evaluation asks for, and filling in the rest."""

from dataclasses import dataclass

from quizwright.errors import FailedPrecondition, InvalidArgument
from quizwright.messages import random_seed
from quizwright.metrics import presets
from quizwright.metrics.cpqg import store as prompt_sets
from quizwright.metrics.trials import Peers
from quizwright.runtime.caller import tenant
from quizwright.runtime.corpora import Corpora
from quizwright.runtime.database import Database
from quizwright.v1.generation_pb2 import ListGeneratorsRequest
from quizwright.v1.judge_pb2 import GetPanelRequest, Scoring
from quizwright.v1.metrics_pb2 import Arm, Evaluation, Protocol
from quizwright.v1.preference_pb2 import GetProfileRequest
from quizwright.v1.training_pb2 import ListAdapterVersionsRequest

DEFAULT_TRIAL_COUNT = 20


@dataclass(frozen=True)
class Planner:
    database: Database
    peers: Peers
    model: str
    corpora: Corpora

    async def __call__(self, asked: Evaluation) -> Evaluation:
        if bool(asked.profile_id) == bool(asked.preset):
            raise InvalidArgument("give a profile_id or a preset, and not both")
        if asked.topics if asked.preset else (asked.only_arms or asked.only_studies or asked.HasField("protocol")):
            raise InvalidArgument("topics go with a profile_id, and only_arms, only_studies and protocol with a preset")
        planned = presets.planned(asked) if asked.preset else await self._of_profile(asked)
        planned.MergeFrom(Evaluation(seed=random_seed(), model=self.model))
        planned.MergeFrom(asked)
        scoring = await self.peers.judge.ResolveScoring(Scoring(rubric=planned.protocol.rubric, weights=asked.weights))
        planned.weights.update(scoring.weights)
        planned.judges.extend((await self.peers.judge.GetPanel(GetPanelRequest())).models)
        if planned.HasField("protocol"):
            await self._require_inputs(planned.protocol)
            planned.arms.extend(await self._added_arms(planned.protocol))
        return planned

    async def _of_profile(self, asked: Evaluation) -> Evaluation:
        profile = await self.peers.preference.GetProfile(GetProfileRequest(id=asked.profile_id))
        newest = await self.peers.training.ListAdapterVersions(
            ListAdapterVersionsRequest(profile_id=profile.id, page_size=1)
        )
        if not newest.adapter_versions:
            raise FailedPrecondition("this profile has no adapters to evaluate: train it first")
        (version,) = newest.adapter_versions
        arms = [Arm(name="base"), Arm(name="sft", adapter=version.sft), Arm(name="sft+dpo", adapter=version.dpo)]
        topics = [] if asked.topics else profile.topics or [profile.subject]
        return Evaluation(trial_count=DEFAULT_TRIAL_COUNT, topics=topics, arms=arms)

    async def _require_inputs(self, protocol: Protocol) -> None:
        """The job would come to a corpus only after hours."""
        if protocol.tuning.corpus:
            self.corpora.source(protocol.tuning.corpus)
        if protocol.prompt_set_id:
            await self.database.read(prompt_sets.get_set, tenant(), protocol.prompt_set_id)

    async def _added_arms(self, protocol: Protocol) -> list[Arm]:
        known = (await self.peers.generation.ListGenerators(ListGeneratorsRequest())).models
        if unknown := [each for each in protocol.other_models if each not in known]:
            has = f"has {', '.join(known)}" if known else "is empty"
            raise InvalidArgument(f"there is no other model called {unknown[0]!r}: QUIZWRIGHT_GENERATORS {has}")
        sets = [await self.database.read(prompt_sets.get_set, tenant(), each) for each in protocol.reference_set_ids]
        return [
            *(Arm(name=each) for each in dict.fromkeys(protocol.other_models)),
            *(Arm(name=f"reference-{number}", reference=each) for number, each in enumerate(sets, start=2)),
        ]
