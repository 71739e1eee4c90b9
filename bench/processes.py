"""What the kernel tells about a server's processes."""

import contextlib
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_TICK_NS = 10**9 // os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Process:
    pid: int
    parent: int
    session: int
    is_zombie: bool
    reaped_children_ns: int


def read_process(pid: int) -> Process:
    fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
    reaped_ticks = int(fields[13]) + int(fields[14])
    return Process(pid, int(fields[1]), int(fields[3]), fields[0] == b"Z", reaped_ticks * _TICK_NS)


def session_members(session: int) -> list[Process]:
    members = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if os.getsid(int(name)) == session:
                members.append(read_process(int(name)))
    return members


def set_limit(pid: int, resource: str, limits: str) -> None:
    """In prlimit's words. It runs as the process's user, since root may lack CAP_SYS_RESOURCE."""
    owner = os.stat(f"/proc/{pid}")
    command = ["prlimit", f"--pid={pid}", f"--{resource}={limits}"]
    subprocess.run(command, user=owner.st_uid, group=owner.st_gid, check=True)


def cpu_ns(session: int) -> int:
    """The CPU time of all threads and processes of a session, including those that have ended."""
    while True:
        # If a process is reaped meanwhile, its time moves to its parent, so look again.
        members = session_members(session)
        with contextlib.suppress(OSError):
            total = sum(_own_cpu_ns(each.pid) + each.reaped_children_ns for each in members)
            if members == session_members(session):
                return total


def _own_cpu_ns(pid: int) -> int:
    return time.clock_gettime_ns(~pid << 3 | 2)  # what clock_getcpuclockid computes


def memory_kib(pids: Iterable[int]) -> dict[str, int]:
    names = {"Rss:": "rss_kib", "Private_Dirty:": "private_dirty_kib"}
    total = dict.fromkeys(names.values(), 0)
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
                label, amount = line.split()[:2]
                if label in names:
                    total[names[label]] += int(amount)
    return total


def context_switches(pids: Iterable[int]) -> Counter[str]:
    """By thread id."""
    counts: Counter[str] = Counter()
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                    status = Path(f"/proc/{pid}/task/{thread}/status").read_bytes()
                    counts[thread] = sum(map(int, re.findall(rb"ctxt_switches:\s*(\d+)", status)))
    return counts
