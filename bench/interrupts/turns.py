"""Times commands in turns with the native one, on one core."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

from bench.commands import Command, pinned, run
from bench.interrupts.driver import with_report
from bench.spread import spread

NATIVE = "native"


@dataclass(frozen=True)
class Timing:
    """A run that was cut short counts as endless."""

    seconds: float
    # CPU time over native's in the same turn, less one.
    overhead: Mapping[str, float]
    mean_interval: float


def _once(command: Command) -> tuple[float, float]:
    cost, report = with_report(run, command)
    return (cost.cpu, report.mean_interval) if report else (math.inf, math.inf)


def in_turns(native: Command, others: Mapping[str, Command], turns: int) -> dict[str, Timing]:
    sides = {NATIVE: native, **others}
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in sides}
    order = list(sides)
    with pinned():
        for _ in range(turns):
            for name in order:
                runs[name].append(_once(sides[name]))
            order = order[1:] + order[:1]
    return {
        name: Timing(
            statistics.median(seconds for seconds, _ in own),
            spread([a / b - 1 for (a, _), (b, _) in zip(own, runs[NATIVE], strict=True)]),
            statistics.median(interval for _, interval in own),
        )
        for name, own in runs.items()
    }
