"""The experiments that an evaluation can run, and the courses that they are set in."""

import tomllib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel

from quizwright.errors import InvalidArgument
from quizwright.metrics.cpqg.noise import Noise
from quizwright.v1.metrics_pb2 import Arm, Evaluation, Protocol, Study


class Course(BaseModel, extra="forbid"):
    subject: str
    taught: list[str]
    unseen: list[str]


class Design(BaseModel, extra="forbid"):
    """Of an arm. presets.toml explains the fields."""

    adapter: Literal["paper-sft", "paper", "default", "promoted", "unlabelled"] | None = None
    choices: int = 0
    without: list[Literal["EXAMPLES", "FORM"]] = []
    examples: int = 0
    reseeded: bool = False


Round = Literal["REASONING", "ANSWERING", "QUESTIONS"]


class Treatment(BaseModel, extra="forbid"):
    """Of an arm under a protocol. cpqg/presets.toml explains the fields."""

    rounds: list[Round] = []
    after: Round | None = None
    staged: bool = False
    targeted: bool = False
    examples: int = 0
    quality: float = 1
    noise: Noise | None = None
    solves: bool = False
    gated: bool = False
    reference: bool = False

    @property
    def learnt(self) -> list[Round]:
        return self.rounds[: self.rounds.index(self.after) + 1] if self.after else self.rounds


class Preset(BaseModel, extra="forbid"):
    title: str
    about: str
    arms: list[str]
    leading: list[str] = []
    """The report sets these against every earlier arm, and the others against the first."""
    studies: list[dict[str, Any]] = []
    raw: bool = False
    """Trials are raw drafts that the judge scores, and not gated sets."""
    topics: Literal["unseen", "taught"] = "unseen"
    published: list[tuple[str, str, float]] = []
    """A paper's gains of an arm over a baseline, in the first study."""
    protocol: bool = False
    table: dict[str, list[float]] = {}
    """A paper's mean for each arm on each criterion."""


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


COURSES = {name: Course(**fields) for name, fields in _read("courses.toml").items()}
DESIGNS = {name: Design(**fields) for name, fields in _read("presets.toml")["arms"].items()}
PRESETS = {name: Preset(**fields) for name, fields in _read("presets.toml")["presets"].items()}
TREATMENTS = {name: Treatment(**fields) for name, fields in _read("cpqg/presets.toml")["arms"].items()}
PRESETS |= {name: Preset(**fields, protocol=True) for name, fields in _read("cpqg/presets.toml")["presets"].items()}
PROTOCOL = Protocol(generations=5, rubric="cpqg", qgt_count=5000, example_pool=60, reply_tokens=512)
PROMPT_COUNT = 500
OF_A_PROFILE = Preset(
    title="The base model beside the profile's newest adapters",
    about="The judge scores each arm's first raw draft that is complete, of up to four.",
    arms=["base", "sft", "sft+dpo"],
    leading=["sft+dpo"],
    raw=True,
)


def preset_of(evaluation: Evaluation) -> Preset:
    return PRESETS[evaluation.preset] if evaluation.preset else OF_A_PROFILE


def treatment_of(arm: Arm) -> Treatment:
    """Another model has none."""
    return TREATMENTS.get(arm.name, Treatment())


def planned(asked: Evaluation) -> Evaluation:
    """The arms and the studies of the preset that is asked for."""
    [name] = _among("preset", [asked.preset], PRESETS)
    preset = PRESETS[name]
    arms = [Arm(name=each) for each in _among("arm", asked.only_arms, preset.arms)]
    studies = {each["name"]: Study(**each, arms=arms) for each in preset.studies}
    for study in studies.values():
        study.trial_count = asked.trial_count or study.trial_count
    chosen = [studies[each] for each in _among("study", asked.only_studies, studies)]
    if asked.protocol.tuning.rounds:
        raise InvalidArgument("each arm sets its own rounds: leave them out of the protocol's tuning")
    if preset.protocol:
        return Evaluation(arms=arms, trial_count=PROMPT_COUNT, protocol=PROTOCOL)
    if asked.HasField("protocol"):
        those = ", ".join(name for name, each in PRESETS.items() if each.protocol)
        raise InvalidArgument(f"a protocol, with its problems, tuning and other models, goes only with {those}")
    return Evaluation(arms=arms, studies=chosen)


def _among(kind: str, asked: Sequence[str], known: Iterable[str]) -> list[str]:
    if unknown := [name for name in asked if name not in known]:
        raise InvalidArgument(f"there is no {kind} called {unknown[0]!r}: the choices are {', '.join(known) or 'none'}")
    return [name for name in known if name in asked or not asked]
