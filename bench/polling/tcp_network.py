"""Runs the TCP example in namespaces of its own, and wrk against it."""

import json
import math
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench import paths
from bench.cores import LOAD_CORE, SERVER_CORE, pinned_to
from bench.tools import failure_of

ADDRESS = "10.0.0.2"
FORMS = ["interrupts", "yielding", "sleeping", "loop"]
ON_VETH = paths.SOURCE.parent / "examples/tcp/on-veth"
_WRK_SCRIPT = paths.PROGRAMS / "polling/tcp/wrk.lua"


@dataclass(frozen=True)
class Network:
    server_pid: int
    as_client: Sequence[str]  # the words that go in front of a command


@dataclass(frozen=True)
class Figures:
    per_second: float
    p50_us: float
    p99_us: float


@contextmanager
def serving(folder: Path, form: str) -> Iterator[Network]:
    """Only the form that needs probes has them."""
    program = folder / ("tcp-server" if form == "interrupts" else "tcp-server-plain")
    server = [*pinned_to(SERVER_CORE), str(program), form, "server", ADDRESS]
    # It all ends when this client's input closes, so also if we are killed.
    client = ["sh", "-c", "echo $SERVER_PID; exec cat"]
    with subprocess.Popen(
        [ON_VETH, *server, "--", *client], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as script:
        assert script.stdout
        if not (line := script.stdout.readline()):
            raise failure_of(ON_VETH.name, f"{program} did not start")
        enter = ["nsenter", f"--target={script.pid}", "--user", "--net", "--preserve-credentials"]
        yield Network(int(line), enter)


def _catches_interrupt(pid: int) -> bool:
    caught = re.findall(r"SigCgt:\s*(\w+)", Path(f"/proc/{pid}/status").read_text())[0]
    return bool(int(caught, 16) >> (signal.SIGINT - 1) & 1)


class Wrk:
    """A load that lasts as long as its `with` block, since wrk's durations are whole seconds."""

    figures: Figures

    def __init__(
        self, network: Network, path: str, connections: int = 1, rate: float | None = None
    ) -> None:
        self._command = [
            *network.as_client,
            *pinned_to(LOAD_CORE),
            *["wrk", "-t1", f"-c{connections}", "-d1h", "--timeout=20s", f"-s{_WRK_SCRIPT}"],
            f"http://{ADDRESS}{path}",
            *([str(math.ceil(rate))] if rate else []),
        ]

    def __enter__(self) -> "Wrk":
        self._process = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        while self._process.poll() is None and not _catches_interrupt(self._process.pid):
            time.sleep(0.002)
        return self

    def __exit__(self, *_: object) -> None:
        output = self._stop()
        if self._process.returncode != 0:
            raise failure_of("wrk", output)
        printed = json.loads(output.splitlines()[-1])
        if printed.pop("errors"):
            raise failure_of("wrk", output)
        self.figures = Figures(**printed)

    def _stop(self) -> str:
        while True:  # wrk sleeps on if the signal comes just before it lies down
            self._process.send_signal(signal.SIGINT)
            try:
                return self._process.communicate(timeout=1)[0]
            except subprocess.TimeoutExpired:
                continue

    def measure(self, seconds: float) -> Figures:
        """It tries for longer if a busy machine let no request through."""
        for length in (seconds, seconds + 1, seconds + 10):
            with self:
                time.sleep(length)
            if self.figures.per_second:
                return self.figures
        raise failure_of("wrk", "no request was answered")
