"""What watching adds to an empty call, and to a server's CPU per request."""

import contextlib
import itertools
import math
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.cores import SERVER_CORE, pinned_to
from bench.paired import ROUND_SECONDS, SLICE_SECONDS, WARM_UP_SECONDS
from bench.paths import GATE_PROBE
from bench.profiler.recorded import ferry_profile, under
from bench.slices import Load
from bench.spread import spread
from bench.workloads import Workload

Tools = Mapping[str, Sequence[str]]
NATIVE = "native"
# Its tracepoints slow every process, so it must be gone during the others' turns.
PERF = "perf trace -s"
PROBE_PAIRS = 5


def tools(scratch: Path) -> Tools:
    return {
        "control": [],
        "ferry profile": ferry_profile(scratch / "profile"),
        "strace -f -c": ["strace", "-f", "-c", "-o", str(scratch / "strace")],
        PERF: ["perf", "trace", "-s", "-o", str(scratch / "perf"), "--"],
    }


def works(prefix: Sequence[str]) -> bool:
    with contextlib.suppress(FileNotFoundError):
        return subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0
    return False


def _call_ns(prefix: Sequence[str]) -> float:
    command = [*pinned_to(SERVER_CORE), *prefix, str(GATE_PROBE)]
    return float(subprocess.run(command, input=b"", capture_output=True, check=True).stdout)


def added_ns(prefix: Sequence[str]) -> dict[str, float]:
    return spread([_call_ns(prefix) - _call_ns([]) for _ in range(PROBE_PAIRS)])


def _cpu_per_request(load: Load) -> float:
    before = load.server.cpu_ns()
    requests = load.run(SLICE_SECONDS).requests
    return (load.server.cpu_ns() - before) / requests


def cpu_ratios(
    chosen: Tools, workload: Workload, site: Path, seconds: float
) -> dict[str, dict[str, float]]:
    """Each tool's CPU per request, its own included, over native's in the same turn."""
    sides = {NATIVE: [], **chosen}
    standing = [name for name in sides if name != PERF]
    orders = itertools.cycle(itertools.permutations(standing))
    ratios: dict[str, list[float]] = {name: [] for name in chosen}
    rounds = math.ceil(seconds / ROUND_SECONDS)
    for _ in range(rounds):
        with contextlib.ExitStack() as stack:
            loads = {
                name: stack.enter_context(under(sides[name], workload, site))
                for name in next(orders)
            }
            for load in loads.values():
                load.run(WARM_UP_SECONDS)
            for _ in range(math.ceil(seconds / rounds / len(standing) / SLICE_SECONDS)):
                costs = {name: _cpu_per_request(loads[name]) for name in next(orders)}
                for name in standing[1:]:
                    ratios[name].append(costs[name] / costs[NATIVE])
            if PERF in chosen:
                with under(chosen[PERF], workload, site) as load:
                    load.run(WARM_UP_SECONDS)
                    cost = _cpu_per_request(load)
                ratios[PERF].append(cost / _cpu_per_request(loads[NATIVE]))
    return {name: spread(values) for name, values in ratios.items()}
