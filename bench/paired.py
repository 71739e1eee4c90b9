"""The method: all sides stay up and take turns, so that the machine's moods hit them alike."""

import contextlib
import itertools
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.ferry import ferry_stat
from bench.kernel_entries import kernel_entries_per_request
from bench.processes import memory_kib
from bench.scripted_load import ScriptedLoad
from bench.sides import NATIVE, UNDER_FERRY, started
from bench.slices import Load, Slice
from bench.spread import spread
from bench.switches import counting_switches
from bench.workloads import Workload

SLICE_SECONDS = 0.3
# Slow requests get longer slices, or a slice would be all start and finish, with few of them out.
FEWEST_ROUND_TRIPS = 5
# A virtual machine stalls for milliseconds a few times a second. In longer slices that decides p99.
LATENCY_SLICE_SECONDS = 0.04
WARM_UP_SECONDS = 0.5
# Ferry watches a thread for a while before it borrows it, and with thousands that takes longer.
WARM_UP_ROUND_TRIPS = 20
MOST_WARM_UP_SLICES = 4
# One instance of a server can be lucky with its memory for life, so they are replaced this often.
ROUND_SECONDS = 7.0


@dataclass(frozen=True)
class Plan:
    sides: Sequence[str]
    seconds: float
    half_load_seconds: float
    ferry_options: Sequence[str]


@dataclass
class _Samples:
    """One side's. The nth entries of all sides were taken next to each other."""

    series: dict[str, list[float]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    requests: int = 0
    switches: Counter[str] = field(default_factory=Counter)

    def add(self, **values: float | None) -> None:
        for name, value in values.items():
            if value is not None:
                self.series.setdefault(name, []).append(value)


def warm_up(load: Load, connections: int) -> Slice:
    """Returns the last slice."""
    requests = 0
    for _ in range(MOST_WARM_UP_SLICES):
        done = load.run(WARM_UP_SECONDS)
        requests += done.requests
        if requests >= WARM_UP_ROUND_TRIPS * connections:
            break
    return done


def _turns(orders: Iterator[Sequence[str]], seconds: float, turn: float) -> Iterator[Sequence[str]]:
    return itertools.islice(orders, math.ceil(seconds / turn))


def _flat_out_turn(
    loads: Mapping[str, Load],
    order: Sequence[str],
    samples: Mapping[str, _Samples],
    slice_seconds: float,
) -> None:
    # The clocks span the whole turn, so what a server does after its slice counts too.
    before = {side: loads[side].server.cpu_ns() for side in order}
    slices = {side: loads[side].run(slice_seconds) for side in order}
    for side, done in slices.items():
        cpu_us = (loads[side].server.cpu_ns() - before[side]) / 1e3
        samples[side].requests += done.requests
        samples[side].add(
            cpu_us_per_request=cpu_us / done.requests,
            requests_per_second=done.requests / done.seconds,
            mean_us=done.mean_us,
            p99_us=done.p99_us,
            core_share=cpu_us / 1e6 / done.seconds,
        )


def _flat_out_turns(
    loads: Mapping[str, Load],
    turns: Iterable[Sequence[str]],
    samples: Mapping[str, _Samples],
    slice_seconds: float,
) -> None:
    with contextlib.ExitStack() as stack:
        for side, load in loads.items():
            stack.enter_context(
                counting_switches(load.server, side in UNDER_FERRY, samples[side].switches)
            )
        for order in turns:
            _flat_out_turn(loads, order, samples, slice_seconds)


def _slice_seconds(connections: int, done: Slice) -> float:
    round_trip = connections * done.seconds / done.requests
    return max(SLICE_SECONDS, FEWEST_ROUND_TRIPS * round_trip)


def _paced_turn(
    loads: Mapping[str, Load], order: Sequence[str], samples: Mapping[str, _Samples], rate: float
) -> None:
    for side in order:
        if isinstance(load := loads[side], ScriptedLoad):  # The others only run flat out.
            samples[side].add(half_load_p99_us=load.run(LATENCY_SLICE_SECONDS, rate).p99_us)


def _details(load: Load, side: str) -> dict[str, Any]:
    details: dict[str, Any] = {
        **memory_kib(load.server.all_pids()),
        "kernel_entries_per_request": kernel_entries_per_request(load, SLICE_SECONDS),
    }
    if side in UNDER_FERRY:
        details["stat"] = [ferry_stat(part.pid) for part in load.server.parts]
    return details


def _summary(samples: Mapping[str, _Samples]) -> dict[str, Any]:
    """Ratios are the native figure over the side's: for a cost, above 1 is better than native."""
    summary = {}
    for side, own in samples.items():
        figures = {name: statistics.median(values) for name, values in own.series.items()}
        switches = {f"{name}_per_request": n / own.requests for name, n in own.switches.items()}
        summary[side] = figures | switches | own.details
        if side != NATIVE:
            summary[side]["native_over_this"] = {
                name: spread([a / b for a, b in zip(native, own.series[name], strict=True)])
                for name, native in samples[NATIVE].series.items()
            }
    return summary


def measure(workload: Workload, plan: Plan, site: Path) -> dict[str, Any]:
    """The figures of each side."""
    samples = {side: _Samples() for side in plan.sides}
    orders = itertools.cycle(itertools.permutations(plan.sides))
    count = len(plan.sides)
    connections = workload.traffic.connections
    rounds = math.ceil(plan.seconds / ROUND_SECONDS)
    for number in range(rounds):
        with contextlib.ExitStack() as stack:
            loads, warm_ups = {}, {}
            for place in range(count):  # Each side gets to be started first.
                side = plan.sides[(number + place) % count]
                loads[side] = stack.enter_context(started(workload, side, site, plan.ferry_options))
                warm_ups[side] = warm_up(loads[side], connections)

            slice_seconds = _slice_seconds(connections, warm_ups[NATIVE])
            turns = _turns(orders, plan.seconds / rounds, count * slice_seconds)
            _flat_out_turns(loads, turns, samples, slice_seconds)

            half_rate = statistics.median(samples[NATIVE].series["requests_per_second"]) / 2
            half_load_seconds = plan.half_load_seconds / rounds
            for order in _turns(orders, half_load_seconds, count * LATENCY_SLICE_SECONDS):
                _paced_turn(loads, order, samples, half_rate)

            if number == rounds - 1:  # Last, because a tracepoint slows every system call.
                for side, load in loads.items():
                    samples[side].details = _details(load, side)
    return _summary(samples)
