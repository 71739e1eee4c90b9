"""Drives programs/api, of which each side of a comparison has a process."""

import contextlib
import json
import select
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from bench.cores import LOAD_CORE, SERVER_CORE
from bench.errors import BenchError
from bench.ferry import ferry_run
from bench.kernel_entries import kernel_entries
from bench.paths import API_PROBE

_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Side:
    """What a probe does, as programs/api/options.h describes it."""

    work: str
    way: str = "plain"
    driver: str = "batches"
    size: int = 1
    operations: int = 4096
    steps: int = 0
    memory: int = 4096
    ferry_options: tuple[str, ...] | None = None
    """None runs it without `ferry run`."""

    @property
    def command(self) -> list[str]:
        prefix = [] if self.ferry_options is None else ferry_run(*self.ferry_options)
        numbers = (self.size, self.operations, self.steps, self.memory, SERVER_CORE, LOAD_CORE)
        return [*prefix, str(API_PROBE), self.driver, self.work, self.way, *map(str, numbers)]


@dataclass(frozen=True)
class Times:
    """Nanoseconds per operation, as programs/api/driver.h describes them."""

    size: int
    operations: int
    wall: float
    waiting: float
    cpu: float
    computing: float
    undisturbed: float


@dataclass(frozen=True)
class Probe:
    side: Side
    process: "subprocess.Popen[bytes]"

    def run(self, seconds: float) -> Times:
        """At least one round. Fails if a result or the output is wrong."""
        assert self.process.stdin and self.process.stdout and self.process.stderr
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{seconds:f}\n".encode())
        if not select.select([self.process.stdout], [], [], seconds + _PATIENCE_SECONDS)[0]:
            raise self._failure(f"no answer for {_PATIENCE_SECONDS} s")
        if not (line := self.process.stdout.readline()):
            complaint = self.process.stderr.read().decode(errors="replace").strip()
            raise self._failure(complaint or f"ended with {self.process.wait()}")
        return Times(self.side.size, **json.loads(line))

    def kernel_entries(self, seconds: float) -> float | None:
        """Per operation, of the calling thread alone."""
        return kernel_entries(f"--tid={self.process.pid}", lambda: self.run(seconds).operations)

    def _failure(self, complaint: str) -> BenchError:
        return BenchError(f"{' '.join(self.side.command)}: {complaint}")


@contextlib.contextmanager
def started(side: Side) -> Iterator[Probe]:
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryDirectory(prefix="ferry-api-") as folder,
        subprocess.Popen(
            side.command, bufsize=0, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe
        ) as process,
    ):
        try:
            probe = Probe(side, process)
            probe.run(0)  # Warms it up.
            yield probe
        finally:
            process.kill()
