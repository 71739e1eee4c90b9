"""What Ferry costs a program that it cannot help: per call, at the start, and in memory."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence

from bench.cores import SERVER_CORE, pinned_to
from bench.errors import BenchError
from bench.paths import GATE_PROBE, PRELOAD_LIBRARY
from bench.processes import memory_kib
from bench.spread import spread

_PROBE_PAIRS = 21
_START_PAIRS = 201
_SMALL_PROGRAM = "/bin/true"


def _probe(prefix: Sequence[str]) -> dict[str, float]:
    command = [*pinned_to(SERVER_CORE), *prefix, str(GATE_PROBE)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as probe:
        assert probe.stdout
        if not (line := probe.stdout.readline()):
            raise BenchError(f"{' '.join(command)} failed")
        return {"call_ns": float(line), **memory_kib([probe.pid])}


def _run_ms(command: Sequence[str], environment: Mapping[str, str]) -> float:
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(command[0], list(command), environment), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise BenchError(f"{' '.join(command)} failed")
    return elapsed * 1e3


def measure(ferry_run: Sequence[str]) -> dict[str, dict[str, float]]:
    """Each figure is what Ferry adds."""
    pairs = [(_probe([]), _probe(ferry_run)) for _ in range(_PROBE_PAIRS)]
    added = {name: [ferry[name] - native[name] for native, ferry in pairs] for name in pairs[0][0]}

    plain = dict(os.environ)
    starts = {
        "start_by_preload_ms": ([_SMALL_PROGRAM], plain | {"LD_PRELOAD": str(PRELOAD_LIBRARY)}),
        "start_by_run_ms": ([*ferry_run, _SMALL_PROGRAM], plain),
    }
    for name, (command, environment) in starts.items():
        added[name] = [
            _run_ms(command, environment) - _run_ms([_SMALL_PROGRAM], plain)
            for _ in range(_START_PAIRS)
        ]
    return {name: spread(values) for name, values in added.items()}
