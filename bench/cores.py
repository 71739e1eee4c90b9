"""Which core the server gets, and which the load."""

import os

_ALLOWED = sorted(os.sched_getaffinity(0))
SERVER_CORE = _ALLOWED[0]
# Not the last one: on many machines that is the first one's hyperthread.
LOAD_CORE = _ALLOWED[min(1, len(_ALLOWED) - 1)]
# For a server's system call threads. With only two cores they share the load's.
SYSCALL_CORE = _ALLOWED[min(2, len(_ALLOWED) - 1)]


def pinned_to(core: int) -> list[str]:
    """The words that go in front of a command."""
    return ["taskset", "--cpu-list", str(core)]
