"""Each program's overhead and accuracy at one interval."""

import bisect
import itertools
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bench.commands import pinned, run
from bench.interrupts.builds import Build
from bench.interrupts.checks import require_same_output
from bench.interrupts.driver import driven, with_report
from bench.interrupts.turns import NATIVE, Timing, in_turns
from bench.markdown import markdown_table
from bench.table import with_quartiles

TARGET = 5000
# Some time-stamp counters move in steps of dozens, which narrower bins would show as notches.
BIN_CYCLES = 200


@dataclass(frozen=True)
class Result:
    native: Timing
    handler: Timing
    no_handler: Timing
    control: Timing
    # From a run of its own, as reading the clock in the handler takes time.
    bins: Sequence[int]
    text_growth: float

    @property
    def p99(self) -> float:
        sums = list(itertools.accumulate(self.bins))
        index = bisect.bisect_left(sums, 0.99 * sums[-1])
        return (index + 1) * BIN_CYCLES if index < len(sums) - 1 else math.inf

    @property
    def fired_about_as_asked(self) -> bool:
        return TARGET / 2 < self.handler.mean_interval < TARGET * 2


def measure(native: Build, ferry: Build, pairs: int, threads: int = 1) -> Result:
    plain, words = driven(native.workload(threads)), ferry.workload(threads)
    require_same_output(ferry.name, plain, driven(words, TARGET))
    sides = {"handler": driven(words, TARGET), "control": plain, "no handler": driven(words)}
    timings = in_turns(plain, sides, pairs)
    with pinned():
        _, report = with_report(run, driven(words, TARGET, bin_cycles=BIN_CYCLES))
    assert report
    return Result(
        native=timings[NATIVE],
        handler=timings["handler"],
        no_handler=timings["no handler"],
        control=timings["control"],
        bins=report.bins,
        text_growth=ferry.text_bytes() / native.text_bytes() - 1,
    )


@dataclass(frozen=True)
class _Column:
    heading: str
    value: Callable[[Result], float]
    form: str
    # The worst is the furthest from this, or else the largest.
    ideal: float | None = None

    def text(self, value: float) -> str:
        return format(value, self.form) if math.isfinite(value) else "off the scale"

    def worst(self, values: Sequence[float]) -> float:
        ideal = self.ideal
        return max(values) if ideal is None else max(values, key=lambda each: abs(each - ideal))


_COLUMNS = [
    _Column("Native ms", lambda each: 1000 * each.native.seconds, ".0f"),
    _Column("Overhead", lambda each: each.handler.overhead["median"], "+.1%"),
    _Column("No handler", lambda each: each.no_handler.overhead["median"], "+.1%"),
    _Column("Control", lambda each: each.control.overhead["median"], "+.1%", ideal=0),
    _Column("Mean interval", lambda each: each.handler.mean_interval, ",.0f", ideal=TARGET),
    _Column("p99", lambda each: each.p99, ",.0f"),
    _Column("Text", lambda each: each.text_growth, "+.1%"),
]


def table(results: Mapping[str, Result]) -> str:
    headings = ["Program", *(column.heading for column in _COLUMNS)]
    rows = []
    for name, result in results.items():
        row = [name, *(column.text(column.value(result)) for column in _COLUMNS)]
        row[headings.index("Overhead")] = with_quartiles(result.handler.overhead, "+.1%", " to ")
        rows.append(row)
    medians, worsts = ["Median"], ["Worst"]
    for column in _COLUMNS:
        values = [column.value(result) for result in results.values()]
        medians.append(column.text(statistics.median(values)))
        worsts.append(column.text(column.worst(values)))
    return markdown_table(headings, [*rows, medians, worsts])
