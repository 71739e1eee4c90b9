"""Delegation and the interrupt-driven page: their cases, example and benchmarks."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest
from interrupts.interrupt_support import assert_cases_pass

from bench import paths

HERE = Path(__file__).parent


@pytest.mark.parametrize("topic", ["delegation", "driven"])
@pytest.mark.parametrize("how", ["alone", "ferry", "filtered"])
def test_cases(ferry, topic, how, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    front = {"alone": [], "ferry": ferry.run()}.get(
        how, [ferry.program("cli_confine"), "kill-ring"]
    )
    assert_cases_pass([HERE / f"{topic}.c"], *front, ferry.program(f"{topic}-cases"))


def test_echo_example(ferry, tmp_path):
    source = HERE.parents[1] / "examples/echo.c"
    program = tmp_path / "echo"
    subprocess.run([ferry.command, "cc", "--interrupts", "-O2", source, "-o", program], check=True)
    short = subprocess.run([program, "200000"], capture_output=True, text=True, check=True)
    assert (short.stdout.splitlines()[1], short.stderr) == ("17984 primes", "")
    with subprocess.Popen([program, "1000000000"], stdout=subprocess.PIPE) as server:
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as client:
                client.settimeout(20)
                client.connect(("127.0.0.1", int(server.stdout.readline().split()[1])))
                for message in (b"one", b"", bytes(range(256)) * 200):
                    client.send(message)
                    assert client.recv(65536) == message
            assert len(list(Path(f"/proc/{server.pid}/task").iterdir())) == 1
        finally:
            server.kill()


def test_benchmarks_tabulate():
    options = ["--only=delegation,echo", "--work=1", "--turns=1", "--seconds=0.02"]
    output = subprocess.check_output(
        [sys.executable, "-m", "bench.polling", *options], cwd=paths.SOURCE.parent, text=True
    )
    names = [line.split("|")[1].strip() for line in output.splitlines() if line.startswith("|")]
    rows = [name for name in names if not name.startswith(("-", "Work", "Structure"))]
    assert rows == ["counter", "queue", "hash", "idle", "1", "0", "0", "1"]
