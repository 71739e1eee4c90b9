"""Times two forms of one command in turns, after checking that their outputs are the same."""

import itertools
import time
from collections.abc import Mapping
from dataclasses import dataclass

from bench.commands import Command, Cost, output_digests, pinned, run
from bench.errors import BenchError
from bench.spread import spread

Spread = Mapping[str, float]


@dataclass(frozen=True)
class Comparison:
    """The ratios are of a side's time to native's in the same turn."""

    native_seconds: float
    other_seconds: float
    wall_ratio: Spread
    cpu_ratio: Spread
    control_ratio: Spread


def compare(native: Command, other: Command, seconds: float) -> Comparison:
    if output_digests(native) != output_digests(other):
        raise BenchError(f"the output of {' '.join(other.words)} differs from native's")
    natives: list[Cost] = []
    others: list[Cost] = []
    controls: list[Cost] = []
    sides = [(native, natives), (other, others), (native, controls)]
    orders = itertools.cycle(itertools.permutations(sides))
    end = time.monotonic() + seconds
    with pinned():
        while not natives or time.monotonic() < end:
            for command, costs in next(orders):
                costs.append(run(command))
    pairs = list(zip(others, natives, strict=True))
    return Comparison(
        native_seconds=spread([cost.wall for cost in natives])["median"],
        other_seconds=spread([cost.wall for cost in others])["median"],
        wall_ratio=spread([cost.wall / base.wall for cost, base in pairs]),
        cpu_ratio=spread([cost.cpu / base.cpu for cost, base in pairs]),
        control_ratio=spread([a.wall / b.wall for a, b in zip(controls, natives, strict=True)]),
    )
