"""Runs a command once, for its cost or for its output."""

import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.cores import SERVER_CORE
from bench.digest import digest_of
from bench.tools import failure_of


@dataclass(frozen=True)
class Command:
    """It runs in an empty folder, which takes its standard output too."""

    words: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)


class Cost(NamedTuple):
    wall: float
    cpu: float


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


def output_digests(command: Command) -> dict[str, bytes]:
    with _finished(command) as (_, folder):
        return {path.name: digest_of(path) for path in folder.iterdir()}
