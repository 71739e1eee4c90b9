"""An experiment's results as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from bench.api.method import Experiment, Figure
from bench.markdown import markdown_table
from bench.table import with_quartiles


def _cell(figure: Figure, values: Mapping[str, float] | None) -> str:
    if values is None:
        return "-"
    if figure.has_quartiles:
        return with_quartiles(values, figure.form, " to ")
    return format(values["median"], figure.form)


def _row(experiment: Experiment, result: Mapping[str, Any]) -> list[str]:
    figures = (_cell(each, result["figures"][each.heading]) for each in experiment.figures)
    entries = ("-" if n is None else f"{n:.4f}" for n in result["kernel_entries"].values())
    return [f"{result['point']:,}", *figures, *entries]


def section(experiment: Experiment, results: Sequence[Mapping[str, Any]]) -> str:
    headings = [
        experiment.point_label,
        *(figure.heading for figure in experiment.figures),
        *(f"{side}, kernel entries" for side in experiment.traced),
    ]
    table = markdown_table(headings, [_row(experiment, result) for result in results])
    return f"### {experiment.title} (`{experiment.name}`)\n\n{table}\n"
