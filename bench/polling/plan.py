"""What every experiment is told, and how they take turns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from bench import paths
from bench.cores import SERVER_CORE, pinned_to
from bench.tools import output_of

PROGRAMS = paths.BUILD / "bench/bin"
EXAMPLES = paths.BUILD / "examples/bin"
LIGHT_LOAD = 0.1  # of capacity

Result = TypeVar("Result")


@dataclass(frozen=True)
class Plan:
    work_us: Sequence[float]  # for each request
    seconds: float  # for each form in each turn
    turns: int

    def alternate(self, forms: Mapping[str, Callable[[], Result]]) -> dict[str, list[Result]]:
        """Results with the same index are of the same turn."""
        results: dict[str, list[Result]] = {name: [] for name in forms}
        for turn in range(self.turns):
            for name in reversed(list(forms)) if turn % 2 else forms:
                results[name].append(forms[name]())
        return results


@cache
def _rounds_per_us() -> float:
    return float(output_of(*pinned_to(SERVER_CORE), str(PROGRAMS / "work-rate-plain")))


def rounds_for(microseconds: float) -> int:
    """Of examples/work.h, without probes."""
    return round(microseconds * _rounds_per_us())
