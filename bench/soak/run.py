"""Soaks one server."""

import contextlib
import itertools
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.faults import Fault, Victim
from bench.ferry import ferry_stat
from bench.load import loading
from bench.server import Server, running, wait_until
from bench.slices import Load
from bench.soak import growth
from bench.soak.cases import Case
from bench.traffic import Traffic

_SLICE_SECONDS = 2
# Each period has new connections, so that what leaks with a connection or a thread shows.
_PERIOD_SECONDS = 15
_PERIODS_PER_FAULT = 4
_LONGEST_FAULT_SECONDS = 1
_SETTLING_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    seconds: float
    connections: int
    ferry_run: Callable[..., Sequence[str]]
    """Given options, the words that go in front of a command."""
    rate: int | None = None
    """Requests a second. Without it, as many as the server takes."""
    interrupted: threading.Event = field(default_factory=threading.Event)

    @property
    def periods(self) -> int:
        return max(_PERIODS_PER_FAULT, round(self.seconds / _PERIOD_SECONDS))


@dataclass
class Record:
    saving: str
    requests: int = 0
    lost: int = 0
    faults: int = 0
    footprints: list[growth.Footprint] = field(default_factory=list)
    savings: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        ranges = growth.early_and_late(self.footprints).items()
        sizes = (f"{early} to {late} {name}" for name, (early, late) in ranges)
        faults = f"{self.faults} faults that cost {self.lost} replies"
        saved = f"{self.savings[-1]} {self.saving}"
        return ", ".join([f"{self.requests} requests", faults, saved, *sizes])


def _run_slice(case: Case, plan: Plan, load: Load, record: Record, seconds: float) -> None:
    """At a rate, all connections ask at once and then rest, so that requests still queue."""
    start = time.monotonic()
    done = load.run(0 if plan.rate else min(seconds, _SLICE_SECONDS))
    record.requests += done.requests
    record.lost += done.lost
    queries = (done.requests + done.lost) * case.queries_per_request
    rest = start + queries / plan.rate - time.monotonic() if plan.rate else 0
    if plan.interrupted.wait(rest):
        raise KeyboardInterrupt


def _strike(fault: Fault, victim: Victim, period_seconds: float) -> None:
    time.sleep(period_seconds / 4)
    with fault.strike(victim):
        time.sleep(min(period_seconds / 4, _LONGEST_FAULT_SECONDS))


def _run_period(
    case: Case, plan: Plan, server: Server, site: Path, record: Record, fault: Fault | None
) -> None:
    traffic = replace(case.traffic, connections=plan.connections)
    if fault:
        assert isinstance(traffic, Traffic)
        traffic = replace(traffic, tolerant=fault.cuts)
    seconds = plan.seconds / plan.periods
    with loading(server, traffic, site) as load, ThreadPoolExecutor(1) as threads:
        record.requests += load.run(0).requests
        striking = None
        if fault and isinstance(traffic, Traffic):
            striking = threads.submit(_strike, fault, Victim(server, traffic, site), seconds)
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            _run_slice(case, plan, load, record, left)
        if striking:
            striking.result()
            record.faults += 1
        record.footprints.append(growth.footprint(server.own_pids()))
        record.savings.append(ferry_stat(server.pid)["totals"][case.saving])


def _hold_load(case: Case, plan: Plan, server: Server, site: Path) -> Record:
    record = Record(case.saving)
    faults = itertools.cycle(case.faults)
    for left in range(plan.periods, 0, -1):
        # The periods after a fault tolerate no loss, and so show that the server has recovered.
        fault = next(faults, None) if left % _PERIODS_PER_FAULT == 3 else None
        _run_period(case, plan, server, site, record, fault)
        with contextlib.suppress(FileNotFoundError):
            os.truncate(server.folder / "access.log", 0)
    return record


def _judge(case: Case, plan: Plan, server: Server, record: Record) -> None:
    has_settled = plan.seconds >= _SETTLING_SECONDS
    slack = (
        growth.SLACK_ONCE_SETTLED if has_settled else growth.slack_while_settling(plan.connections)
    )
    if grown := growth.grown(record.footprints, slack):
        raise server.failure(f"growth in {' and '.join(sorted(grown))}: {record}")
    if record.savings[-1] <= record.savings[-3]:
        raise server.failure(f"{case.saving} no longer rose: {record}")


def _stop(case: Case, server: Server) -> None:
    server.launched.terminate()
    wait_until(lambda: not server.own_pids(), "the server has stopped", seconds=60)
    if status := server.launched.wait():
        raise server.failure(f"the server ended with {status}")
    excuses = [fault.complaint for fault in case.faults if fault.complaint]
    for line in server.output().splitlines():
        if re.search(case.error_line, line) and not any(re.search(each, line) for each in excuses):
            raise server.failure(f"the server logged an error: {line}")


def soak(case: Case, plan: Plan, site: Path) -> Record:
    """Raises BenchError unless all is well."""
    # One period's connections may still be closing when the next one's arrive.
    recipe = case.recipe.with_room_for(2 * plan.connections)
    with running(recipe, site, ["env", *case.variables, *plan.ferry_run(*case.options)]) as server:
        record = _hold_load(case, plan, server, site)
        case.check(server, record.requests)
        _judge(case, plan, server, record)
        _stop(case, server)
    return record
