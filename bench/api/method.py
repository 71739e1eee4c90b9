"""The method: all sides stay up and take turns, and each turn gives one value of every figure."""

import contextlib
import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bench.api.probe import Side, Times, started
from bench.spread import spread

SLICE_SECONDS = 0.015
# A process can be lucky with its memory for life, so they are replaced after this many turns.
TURNS_PER_START = 4
# Lets the threads of the last side stop spinning.
REST_SECONDS = 0.004
TRACED_SECONDS = 0.1

Turn = Mapping[str, Times]


@dataclass(frozen=True)
class Figure:
    heading: str
    of: Callable[[Turn], float | None]
    form: str = ",.0f"
    has_quartiles: bool = False
    """Whether the table shows them. The JSON always has them."""
    is_drawn: bool = False


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    sides: Callable[[int], Mapping[str, Side]]
    """At a point."""
    figures: Sequence[Figure]
    drawn_label: str
    points: Sequence[int] = (1, 2, 4, 8, 16, 32, 64, 128, 256)
    point_label: str = "Batch size"
    traced: Sequence[str] = ()
    """The sides whose kernel entries are counted."""


def _turns(sides: Mapping[str, Side], seconds: float) -> list[Turn]:
    turns: list[Turn] = []
    order = list(sides)
    end = time.monotonic() + seconds
    while not turns or time.monotonic() < end:
        with contextlib.ExitStack() as stack:
            probes = {name: stack.enter_context(started(sides[name])) for name in order}
            for _ in range(TURNS_PER_START):
                random.shuffle(order)
                turn = {}
                for name in order:
                    time.sleep(REST_SECONDS)
                    turn[name] = probes[name].run(SLICE_SECONDS)
                turns.append(turn)
                if time.monotonic() >= end:
                    break
    return turns


def _summary(figure: Figure, turns: Sequence[Turn]) -> dict[str, float] | None:
    values = [value for turn in turns if (value := figure.of(turn)) is not None]
    return spread(values) if values else None


def _kernel_entries(side: Side) -> float | None:
    with started(side) as probe:
        return probe.kernel_entries(TRACED_SECONDS)


def measure(experiment: Experiment, point: int, seconds: float) -> dict[str, Any]:
    sides = experiment.sides(point)
    turns = _turns(sides, seconds)
    return {
        "point": point,
        "sides": {name: vars(side) for name, side in sides.items()},
        "figures": {figure.heading: _summary(figure, turns) for figure in experiment.figures},
        # Apart from the turns, because a tracepoint slows every system call.
        "kernel_entries": {name: _kernel_entries(sides[name]) for name in experiment.traced},
    }
