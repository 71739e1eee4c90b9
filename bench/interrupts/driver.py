"""Sets the driver that is linked into each program, and reads its report."""

import json
import math
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from bench.commands import Command

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Report:
    """Of all threads of all the processes of a command."""

    firings: int
    cpu_ns: int
    cycles_per_ns: float
    bins: Sequence[int]

    @property
    def mean_interval(self) -> float:
        """In cycles during which the thread had a core."""
        return self.cpu_ns * self.cycles_per_ns / self.firings if self.firings else math.inf


def driven(
    words: Sequence[str], interval: float = 0, *, bin_cycles: int = 0, most_seconds: float = 0
) -> Command:
    """driver.c explains these."""
    settings = {"INTERVAL": interval, "BIN_CYCLES": bin_cycles, "MOST_CPU_NS": most_seconds * 1e9}
    return Command(words, {f"DRIVER_{name}": str(round(n)) for name, n in settings.items()})


def with_report(
    action: Callable[[Command], _Result], command: Command
) -> tuple[_Result, Report | None]:
    """There is no report if the program was cut short."""
    with tempfile.NamedTemporaryFile("r", prefix="ferry-") as file:
        environment = {**command.environment, "DRIVER_REPORT": file.name}
        result = action(replace(command, environment=environment))
        lines = [json.loads(line) for line in file]
    if not lines:
        return result, None
    return result, Report(
        firings=sum(line["firings"] for line in lines),
        cpu_ns=sum(line["cpu_ns"] for line in lines),
        cycles_per_ns=lines[0]["cycles_per_ns"],
        bins=[sum(counts) for counts in zip(*(line["bins"] for line in lines), strict=True)],
    )
