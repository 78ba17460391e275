"""An evaluation's main figures, for a terminal."""

from rich.table import Table

from quizwright.cli.display import console
from quizwright.metrics.report import TITLES, dimensions_of, measures_in, shown, with_deviation
from quizwright.metrics.report.plots import initials
from quizwright.v1.metrics_pb2 import Agreement, Evaluation


def print_summary(evaluation: Evaluation) -> None:
    console.print((_of_protocol if evaluation.HasField("protocol") else _of_studies)(evaluation), soft_wrap=False)


def print_agreement(agreement: Agreement) -> None:
    table = Table("Criterion", "Among raters", "Questions", "With the judge", "Questions")
    table.caption = f"Cohen's kappa, with 95% intervals. Raters: {len(agreement.raters)}"
    for name in sorted(agreement.with_judge):
        both = agreement.among_raters[name], agreement.with_judge[name]
        table.add_row(name, *(cell for each in both for cell in (shown(each), str(each.sample_size))))
    console.print(table, soft_wrap=False)


def _of_protocol(evaluation: Evaluation) -> Table:
    dimensions = dimensions_of(evaluation)
    table = Table("Arm", "Questions", *map(initials, dimensions), "Solved")
    for arm in evaluation.arms:
        solved = shown(arm.solved, ".0%") if arm.solved.sample_size else ""
        table.add_row(arm.name, str(arm.question_count), *(with_deviation(arm, each) for each in dimensions), solved)
    return table


def _of_studies(evaluation: Evaluation) -> Table:
    measures, first = [name for name in measures_in(evaluation) if name != "breadth_weighted"], evaluation.arms[0].name
    against = {each.arm: each for each in evaluation.contrasts if each.baseline == first}
    table = Table("Arm", "Questions", *(it for name in measures for it in (TITLES[name], f"Gain on {first}", "Wins")))
    table.caption = "With 95% intervals"
    for arm in evaluation.arms:
        cells = [arm.name, str(arm.question_count)]
        for name in measures:
            lead = getattr(against.get(arm.name), name, None)
            cells += [
                shown(getattr(arm, name)),
                *([shown(lead.gain, "+.0%"), shown(lead.wins, ".0%")] if lead else ["", ""]),
            ]
        table.add_row(*cells)
    return table
