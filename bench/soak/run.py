"""Soaks one server."""

import re
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.load import loading
from bench.server import Server, running, wait_until
from bench.soak import growth
from bench.soak.cases import Case
from bench.switches import carrier_counts

FERRY_OPTIONS = ("--threads", "--carriers=2")
_SLICE_SECONDS = 2
# Each period has new connections, so that what leaks with a connection or a thread shows.
_PERIOD_SECONDS = 15
_FEWEST_PERIODS = 4
_SETTLING_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    seconds: float
    connections: int
    ferry_run: Sequence[str]
    interrupted: threading.Event = field(default_factory=threading.Event)


@dataclass
class Record:
    requests: int = 0
    footprints: list[growth.Footprint] = field(default_factory=list)
    switches: list[Counter[str]] = field(default_factory=list)

    def __str__(self) -> str:
        ranges = growth.early_and_late(self.footprints).items()
        sizes = (f"{early} to {late} {name}" for name, (early, late) in ranges)
        counts = "{carrier_switches} switches on carriers, {trips_home} trips home"
        return ", ".join(
            [f"{self.requests} requests", counts.format_map(self.switches[-1]), *sizes]
        )


def _hold_load(case: Case, plan: Plan, server: Server, site: Path) -> Record:
    record = Record()
    traffic = replace(case.traffic, connections=plan.connections)
    periods = max(_FEWEST_PERIODS, round(plan.seconds / _PERIOD_SECONDS))
    for _ in range(periods):
        with loading(server, traffic, site) as load:
            record.requests += load.run(0).requests
            end = time.monotonic() + plan.seconds / periods
            while (left := end - time.monotonic()) > 0:
                if plan.interrupted.is_set():
                    raise KeyboardInterrupt
                record.requests += load.run(min(left, _SLICE_SECONDS)).requests
            record.footprints.append(growth.footprint(server.own_pids()))
            record.switches.append(carrier_counts(server))
    return record


def _judge(case: Case, plan: Plan, server: Server, record: Record) -> None:
    has_settled = plan.seconds >= _SETTLING_SECONDS
    slack = (
        growth.SLACK_ONCE_SETTLED if has_settled else growth.slack_while_settling(plan.connections)
    )
    if grown := growth.grown(record.footprints, slack):
        raise server.failure(f"growth in {' and '.join(sorted(grown))}: {record}")
    halfway, last = record.switches[len(record.switches) // 2 - 1], record.switches[-1]
    if case.is_carried and last["carrier_switches"] <= halfway["carrier_switches"]:
        raise server.failure(f"no thread ran on a carrier in the second half: {record}")


def _stop(case: Case, server: Server) -> None:
    server.launched.terminate()
    wait_until(lambda: not server.own_pids(), "the server has stopped", seconds=60)
    if status := server.launched.wait():
        raise server.failure(f"the server ended with {status}")
    for line in server.output().splitlines():
        if re.search(case.error_line, line):
            raise server.failure(f"the server logged an error: {line}")


def soak(case: Case, plan: Plan, site: Path) -> Record:
    """Raises BenchError unless all is well."""
    # One period's connections may still be closing when the next one's arrive.
    recipe = case.recipe.with_room_for(2 * plan.connections)
    with running(recipe, site, ["env", *case.variables, *plan.ferry_run]) as server:
        record = _hold_load(case, plan, server, site)
        case.check(server, record.requests)
        _judge(case, plan, server, record)
        _stop(case, server)
    return record
