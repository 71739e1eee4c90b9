"""Runs a command in a sandbox, and leaves nothing of it behind."""

import os
import subprocess
import threading
import time
from pathlib import Path

from bench.paths import BUILD

from . import sandbox

POLL_S = 0.5
NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
UNPRIVILEGED = [] if os.geteuid() else NOBODY

# While this is set, every command is ended early.
interrupted = threading.Event()
# And with this, it is not to be started again.
ending = threading.Event()


class InterruptedRunError(Exception):
    pass


def refusal() -> str:
    """Why this host has no sandbox to offer, if it has none."""
    trial = subprocess.run([*sandbox.launcher(str(BUILD)), "true"], capture_output=True, text=True)
    return f"this host refuses the sandbox: {trial.stderr.strip()}" if trial.returncode else ""


def status_within(process: subprocess.Popen[bytes], limit_s: float) -> int | None:
    deadline = time.monotonic() + limit_s
    while time.monotonic() < deadline:
        try:
            return process.wait(POLL_S)
        except subprocess.TimeoutExpired:
            if interrupted.is_set():
                raise InterruptedRunError from None
    return None


def run(command: list[str], folder: Path, output: Path, limit_s: float) -> int | None:
    """Returns the status, or None if time ran out."""
    with (
        output.open("w") as file,
        subprocess.Popen(
            [*sandbox.launcher(str(BUILD)), *command],
            cwd=folder,
            env={k: v for k, v in os.environ.items() if not k.startswith(("FERRY_", "TMPDIR"))},
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            process_group=0,
        ) as process,
    ):
        try:
            return status_within(process, limit_s)
        finally:
            process.kill()
