"""Counts a server's real system calls with perf, which does not take Ferry's word for it."""

import shutil
import subprocess

from bench.slices import Load

_TRACEPOINT = "raw_syscalls:sys_enter"


def kernel_entries_per_request(load: Load, seconds: float) -> float | None:
    """None if perf is missing, or if this user may not use tracepoints."""
    if not shutil.which("perf"):
        return None
    pids = ",".join(map(str, load.server.all_pids()))
    # perf counts while cat runs: cat's echo tells that it has started, and EOF ends it.
    command = ["perf", "stat", "-x,", "-e", _TRACEPOINT, "-p", pids, "--", "cat"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as perf:
        assert perf.stdin and perf.stdout
        perf.stdin.write(b"\n")
        if not perf.stdout.readline():
            return None
        requests = load.run(seconds).requests
        report = perf.communicate()[1].decode()
    for line in report.splitlines():
        count = line.partition(",")[0]
        if _TRACEPOINT in line and count.isdigit():
            return int(count) / requests
    return None
