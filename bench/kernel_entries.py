"""Counts real system calls with perf, which does not take Ferry's word for it."""

import shutil
import subprocess
from collections.abc import Callable

from bench.slices import Load

_TRACEPOINT = "raw_syscalls:sys_enter"


def kernel_entries_per_request(load: Load, seconds: float) -> float | None:
    pids = ",".join(map(str, load.server.all_pids()))
    return kernel_entries(f"--pid={pids}", lambda: load.run(seconds).requests)


def kernel_entries(target: str, run: Callable[[], float]) -> float | None:
    """Those of perf's `target` during `run`, over the count that `run` returns.

    None if perf is missing, or if this user may not use tracepoints.
    """
    if not shutil.which("perf"):
        return None
    # perf counts while cat runs: cat's echo tells that it has started, and EOF ends it.
    command = ["perf", "stat", "-x,", "-e", _TRACEPOINT, target, "--", "cat"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as perf:
        assert perf.stdin and perf.stdout
        perf.stdin.write(b"\n")
        if not perf.stdout.readline():
            return None
        done = run()
        report = perf.communicate()[1].decode()
    for line in report.splitlines():
        count = line.partition(",")[0]
        if _TRACEPOINT in line and count.isdigit():
            return int(count) / done
    return None
