"""Runs a program that prints its figures as JSON, and sums up the turns."""

import json
import statistics
from collections.abc import Sequence

from bench.polling.plan import PROGRAMS
from bench.tools import output_of

Figures = dict[str, float]


def figures_of(program: str, has_probes: bool, *arguments: object) -> Figures:
    path = PROGRAMS / (program if has_probes else f"{program}-plain")
    figures: Figures = json.loads(output_of(str(path), *map(str, arguments)))
    return figures


def median_of(turns: Sequence[Figures], name: str) -> float:
    return statistics.median(turn[name] for turn in turns)


def median_ratio(turns: Sequence[Figures], others: Sequence[Figures], name: str) -> float:
    return statistics.median(a[name] / b[name] for a, b in zip(turns, others, strict=True))
