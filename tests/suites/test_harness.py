"""The sandbox confines a suite, and the counts miss none of its processes."""

import shlex
import subprocess
import sys

import pytest

from bench.paths import BUILD

from . import session
from .side import create_records, read_records, side_named
from .suite import tap_outcomes

WRITES = 50
WRITER = f"""
import os, signal, socket, sys
listener = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(listener.getsockname())
for _ in range({WRITES}):
    os.write(client.fileno(), b"x")
"""
ENDINGS = ["", "os.execl('/bin/true', 'true')", "os.kill(os.getpid(), signal.SIGKILL)"]


@pytest.fixture
def run_confined(tmp_path):
    if refusal := session.refusal():
        pytest.skip(refusal)

    def run(script):
        status = session.run(["sh", "-c", script], BUILD, tmp_path / "output", 60)
        return status, (tmp_path / "output").read_text()

    return run


def test_sandbox_has_only_loopback_its_own_processes_and_its_own_tmp(run_confined, tmp_path):
    script = f"tail -n +3 /proc/net/dev | cut -d: -f1; echo /proc/[0-9]* $$; ls {tmp_path} 2>&-"
    status, printed = run_confined(script)
    assert printed.split()[:4] == ["lo", "/proc/1", "/proc/2", "2"]
    assert status != 0 or not tmp_path.is_relative_to("/tmp")


def test_counts_outlast_exit_exec_and_kill(tmp_path):
    records = tmp_path / "records"
    create_records(records)
    script = "; ".join(shlex.join([sys.executable, "-S", "-c", WRITER + end]) for end in ENDINGS)
    launcher = side_named("default", BUILD, 0).launcher(records)
    subprocess.run([*launcher, "sh", "-c", script])
    counts = read_records(records).counts
    assert counts["calls_shortened"] == WRITES * len(ENDINGS) < counts["calls"]


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("ok 1 - a\nnot ok 2 - b\nok 3 # SKIP why\n", ["pass", "fail (2)", "skip"]),
        ("1..0 # SKIP why\n", ["skip"]),
        ("1..3\n", ["unreported"]),
    ],
)
def test_tap(text, outcomes):
    assert tap_outcomes(text) == outcomes
