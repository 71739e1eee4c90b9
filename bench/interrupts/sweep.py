"""Ferry, a counter in every basic block and a timer's signal, from short intervals to long."""

import math
import statistics
from collections.abc import Sequence

from bench.commands import pinned, run
from bench.interrupts.builds import Build
from bench.interrupts.checks import require_same_output
from bench.interrupts.driver import Report, driven, with_report
from bench.interrupts.overhead import TARGET
from bench.interrupts.turns import Timing, in_turns
from bench.markdown import markdown_table

INTERVALS = (1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
WAYS = ("Ferry", "Counter", "Timer")
# A run under the timer is cut short at so many times native's CPU time.
TIMER_PATIENCE = 4

_STARVED = Timing(math.inf, {"median": math.inf}, math.inf)

# By interval and way.
Result = dict[tuple[int, str], Timing]


def _report_of(build: Build, interval: float) -> Report:
    with pinned():
        _, report = with_report(run, driven(build.workload(), interval))
    assert report
    return report


def measure(native: Build, ferry: Build, counter: Build, pairs: int) -> Result:
    plain = driven(native.workload())
    require_same_output(f"{counter.name} with counters", plain, driven(counter.workload(), TARGET))
    instructions_per_cycle = TARGET / _report_of(counter, TARGET).mean_interval
    baseline = _report_of(native, 0)
    most_seconds = TIMER_PATIENCE * baseline.cpu_ns / 1e9
    result: Result = {}
    is_starved = False
    for cycles in reversed(INTERVALS):
        result[cycles, "Ferry"] = in_turns(
            plain, {"Ferry": driven(ferry.workload(), cycles)}, math.ceil(pairs / 3)
        )["Ferry"]
        others = {"Counter": driven(counter.workload(), cycles * instructions_per_cycle)}
        if not is_starved:
            nanoseconds = cycles / baseline.cycles_per_ns
            others["Timer"] = driven(native.workload(), nanoseconds, most_seconds=most_seconds)
        # These cost far more than the noise, so fewer turns will do.
        timings = in_turns(plain, others, math.ceil(pairs / 9))
        result[cycles, "Counter"] = timings["Counter"]
        timer = timings.get("Timer", _STARVED)
        is_starved = not math.isfinite(timer.overhead["median"])
        result[cycles, "Timer"] = _STARVED if is_starved else timer
        # The handler's share of the time changes with the interval, so keep calibrating.
        instructions_per_cycle *= cycles / timings["Counter"].mean_interval
    return result


def _cells(timings: Sequence[Timing]) -> list[str]:
    overheads = [timing.overhead["median"] for timing in timings]
    interval = statistics.median(timing.mean_interval for timing in timings)
    cells = [
        f"{each:+.1%}" if math.isfinite(each) else f"over {TIMER_PATIENCE - 1:+.0%}"
        for each in (statistics.median(overheads), max(overheads))
    ]
    return [*cells, f"{interval:,.0f}" if math.isfinite(interval) else "-"]


def table(results: Sequence[Result]) -> str:
    headings = [each for way in WAYS for each in (f"{way}: median", "worst", "interval")]
    rows = [
        [
            f"{cycles:,}",
            *(cell for way in WAYS for cell in _cells([each[cycles, way] for each in results])),
        ]
        for cycles in INTERVALS
    ]
    return markdown_table(["Cycles", *headings], rows)
