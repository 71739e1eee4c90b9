"""Running the command, and judging what it says."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from signal import SIGKILL

import pytest

HERE = Path(__file__).parent
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes user or namespace")


def call(*words, variables=None, **options):
    return subprocess.run(
        [str(word) for word in words],
        env=os.environ | (variables or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
        **options,
    )


def assert_refused(result, status, words):
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    [line] = result.stderr.splitlines()
    assert line.startswith("ferry: ")
    assert words in line


def script(name):
    return [sys.executable, "-S", str(HERE / name)]


@contextmanager
def started(*words, **options):
    """A process whose whole group is killed at the end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [str(word) for word in words], text=True, start_new_session=True, **pipes, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, SIGKILL)


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2][:1] != b"Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def findings(result):
    rows = re.findall(r"^(ok|note|problem) +(\S.*?)  +(.*)$", result.stdout, re.MULTILINE)
    return {topic: (grade, fact) for grade, topic, fact in rows}


def assert_weakens_nothing(result):
    assert re.search(r"[Kk]eep (it|the setting)", result.stdout)
    assert not re.search(r"(?i)\b(lift|widen|remove|disable|relax|turn off|unset)\b", result.stdout)
