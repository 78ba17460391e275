"""An evaluation as one HTML page, which needs no network and runs no script."""

from collections.abc import Sequence
from typing import NamedTuple

import jinja2

from quizwright.metrics import statistics
from quizwright.metrics.presets import COURSES, preset_of, treatment_of
from quizwright.metrics.report import plots
from quizwright.v1.metrics_pb2 import Arm, Estimate, Evaluation, Study, Trial

EXAMPLES = 3
CRITERIA = [
    "knowledge_coverage",
    "question_type",
    "linguistic_quality",
    "content_completeness",
    "solvability",
    "explanation_soundness",
    "answer_accuracy",
]
"""In the order of the CPQG paper's tables."""
TITLES = {"composite": "Judge, equal weights", "breadth_weighted": "Judge, breadth-weighted", "liking": "Persona"}


class Section(NamedTuple):
    heading: str
    figures: Evaluation | Study
    trials: Sequence[Trial]

    @property
    def measures(self) -> list[str]:
        return measures_in(self.figures)

    @property
    def curves(self) -> list[plots.Plot]:
        arms = [arm.name for arm in self.figures.arms]
        return [
            plots.running_means(TITLES[name], self.trials, statistics.MEASURES[name], arms) for name in self.measures
        ]

    @property
    def examples(self) -> list[Trial]:
        """The first on each topic, and so not picked for their looks."""
        return list({trial.brief.topic: trial for trial in reversed(self.trials)}.values())[::-1][:EXAMPLES]


def render(evaluation: Evaluation, trials: Sequence[Trial]) -> str:
    return (_of_protocol if evaluation.HasField("protocol") else _of_studies)(evaluation, trials)


def _of_protocol(evaluation: Evaluation, trials: Sequence[Trial]) -> str:
    arms, preset, dimensions = evaluation.arms, preset_of(evaluation), dimensions_of(evaluation)
    return _PAGES.get_template("protocol.html").render(
        evaluation=evaluation,
        preset=preset,
        trials=trials,
        firsts=[trial for trial in trials if trial.generation == 1],
        dimensions=dimensions,
        published=preset.table if dimensions == CRITERIA else {},
        against={each.arm: each for each in evaluation.contrasts if each.baseline == arms[0].name},
        plots=list(filter(None, [plots.by_examples(arms), plots.by_criterion(arms, dimensions)])),
        faults=sorted({kind for arm in arms for kind in arm.faults}),
        treatment_of=treatment_of,
    )


def _of_studies(evaluation: Evaluation, trials: Sequence[Trial]) -> str:
    studies = [
        Section(
            f"{COURSES[study.course].subject}, {study.persona} persona",
            study,
            [trial for trial in trials if trial.study == study.name],
        )
        for study in evaluation.studies
    ]
    whole = Section("All studies" if studies else "Results", evaluation, trials)
    return _PAGES.get_template("report.html").render(
        evaluation=evaluation,
        preset=preset_of(evaluation),
        whole=whole,
        sections=studies or [whole],
        titles=TITLES,
        learning=plots.wins_by_choices(evaluation),
    )


def measures_in(figures: Evaluation | Study) -> list[str]:
    """Those that anything was scored on."""
    return [name for name in TITLES if any(getattr(arm, name).sample_size for arm in figures.arms)]


def dimensions_of(evaluation: Evaluation) -> list[str]:
    return CRITERIA if {*evaluation.weights} == {*CRITERIA} else sorted(evaluation.weights)


def with_deviation(arm: Arm, dimension: str) -> str:
    if not (estimate := arm.dimensions[dimension]).sample_size:
        return "-"
    return f"{estimate.mean:.2f}" + (f" ± {arm.deviations[dimension]:.2f}" if dimension in arm.deviations else "")


def shown(estimate: Estimate, form: str = ".2f") -> str:
    if not estimate.HasField("mean"):
        return "no score"
    interval = f" ({estimate.low:{form}} to {estimate.high:{form}})" if estimate.HasField("low") else ""
    return f"{estimate.mean:{form}}{interval}"


_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_PAGES.filters |= {
    "shown": shown,
    "with_deviation": with_deviation,
    "spoken": lambda name: name.replace("_", " ").capitalize(),
}
