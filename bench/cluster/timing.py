"""Times two builds of one command in turns, after checking that their outputs are the same."""

import contextlib
import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.cluster.digest import digest_of
from bench.cores import SERVER_CORE
from bench.errors import BenchError
from bench.spread import spread
from bench.tools import failure_of

Spread = Mapping[str, float]


@dataclass(frozen=True)
class Command:
    """It runs in an empty folder, which takes its standard output too."""

    words: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)


class Cost(NamedTuple):
    wall: float
    cpu: float


@dataclass(frozen=True)
class Comparison:
    """The ratios are of a side's time to native's in the same turn."""

    native_seconds: float
    clustered_seconds: float
    wall_ratio: Spread
    cpu_ratio: Spread
    control_ratio: Spread


def wait_for_cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    """Those of its children count too."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_utime + usage.ru_stime


@contextlib.contextmanager
def pinned() -> Iterator[None]:
    """Children inherit the core. The start of `taskset` would be timed with them."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {SERVER_CORE})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@contextlib.contextmanager
def _finished(command: Command) -> Iterator[tuple[Cost, Path]]:
    environment = {**os.environ, **command.environment}
    with (
        tempfile.TemporaryDirectory(prefix="ferry-") as folder,
        Path(folder, "stdout").open("wb") as output,
        tempfile.TemporaryFile() as errors,
    ):
        start = time.perf_counter()
        with subprocess.Popen(
            command.words,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        ) as process:
            cpu = wait_for_cpu_seconds(process)
        cost = Cost(time.perf_counter() - start, cpu)
        if process.returncode != 0:
            errors.seek(0)
            raise failure_of(" ".join(command.words), errors.read().decode(errors="replace"))
        yield cost, Path(folder)


def run(command: Command) -> Cost:
    with _finished(command) as (cost, _):
        return cost


def _digests(command: Command) -> dict[str, bytes]:
    with _finished(command) as (_, folder):
        return {path.name: digest_of(path) for path in folder.iterdir()}


def compare(native: Command, clustered: Command, seconds: float) -> Comparison:
    if _digests(native) != _digests(clustered):
        raise BenchError(f"the output of {' '.join(clustered.words)} differs from native's")
    natives: list[Cost] = []
    clustereds: list[Cost] = []
    controls: list[Cost] = []
    sides = [(native, natives), (clustered, clustereds), (native, controls)]
    orders = itertools.cycle(itertools.permutations(sides))
    end = time.monotonic() + seconds
    with pinned():
        while not natives or time.monotonic() < end:
            for command, costs in next(orders):
                costs.append(run(command))
    pairs = list(zip(clustereds, natives, strict=True))
    return Comparison(
        native_seconds=spread([cost.wall for cost in natives])["median"],
        clustered_seconds=spread([cost.wall for cost in clustereds])["median"],
        wall_ratio=spread([cost.wall / base.wall for cost, base in pairs]),
        cpu_ratio=spread([cost.cpu / base.cpu for cost, base in pairs]),
        control_ratio=spread([a.wall / b.wall for a, b in zip(controls, natives, strict=True)]),
    )
