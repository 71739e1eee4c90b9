"""Runs a command in a session of its own, and leaves nothing of it behind."""

import contextlib
import os
import select
import signal
import subprocess
import threading
import time
from pathlib import Path

POLL_S = 0.5

# While this is set, every command is ended early.
interrupted = threading.Event()
# And with this, it is not to be started again.
ending = threading.Event()


class InterruptedRunError(Exception):
    pass


def kill_session(leader: int) -> None:
    """Test drivers make process groups of their own, so a group is not enough."""
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)


def ends_within(pid: int, limit_s: float) -> bool:
    """Does not reap, so that the session's id cannot pass to a stranger."""
    deadline = time.monotonic() + limit_s
    with open(os.pidfd_open(pid), "rb", buffering=0) as process:
        while not select.select([process], [], [], POLL_S)[0]:
            if interrupted.is_set():
                raise InterruptedRunError
            if time.monotonic() > deadline:
                return False
    return True


def run(command: list[str], folder: Path, output: Path, limit_s: float) -> int | None:
    """Returns the status, or None if time ran out."""
    with (
        output.open("w") as file,
        subprocess.Popen(
            # A background job inherits ignored signals, which tests do not expect.
            ["env", "--default-signal", *command],
            cwd=folder,
            env={k: v for k, v in os.environ.items() if not k.startswith("FERRY_")},
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,
        ) as process,
    ):
        try:
            ended = ends_within(process.pid, limit_s)
        finally:
            kill_session(process.pid)
    return process.returncode if ended else None
