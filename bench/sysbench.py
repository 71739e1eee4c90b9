"""Drives sysbench, through programs/sysbench_slices.lua. A request is one of its transactions."""

import contextlib
import os
import select
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from bench.database import ROWS
from bench.errors import BenchError
from bench.paths import PROGRAMS
from bench.server import Server
from bench.slices import Slice
from bench.traffic import Oltp

_DEADLINE = struct.Struct("d")
_REPORT = struct.Struct("dd")
_PATIENCE_SECONDS = 60  # InnoDB itself gives up on a lock after 50


@dataclass(frozen=True)
class SysbenchLoad:
    server: Server
    connections: int
    deadlines: IO[bytes]
    reports: int
    output: IO[bytes]

    def run(self, seconds: float) -> Slice:
        start = time.monotonic()
        with contextlib.suppress(BrokenPipeError):
            self.deadlines.write(_DEADLINE.pack(start + seconds) * self.connections)
        reports = self._read(_REPORT.size * self.connections, seconds + _PATIENCE_SECONDS)
        elapsed = time.monotonic() - start
        events, latency = map(sum, zip(*_REPORT.iter_unpack(reports), strict=True))
        return Slice(int(events), elapsed, latency / events * 1e6)

    def _read(self, size: int, seconds: float) -> bytes:
        data = b""
        while len(data) < size:
            if not select.select([self.reports], [], [], seconds)[0]:
                raise self._failure(f"got no reply for {_PATIENCE_SECONDS} s")
            if not (more := os.read(self.reports, size - len(data))):
                raise self._failure("ended")
            data += more
        return data

    def _failure(self, what: str) -> BenchError:
        complaint = os.pread(self.output.fileno(), 2000, 0).decode(errors="replace")
        return self.server.failure(f"sysbench {what}:\n{complaint}")


@contextlib.contextmanager
def loading(server: Server, traffic: Oltp, prefix: Sequence[str]) -> Iterator[SysbenchLoad]:
    command = [
        *prefix,
        "sysbench",
        str(PROGRAMS / "sysbench_slices.lua"),
        "--mysql-host=127.0.0.1",
        f"--mysql-port={server.port}",
        f"--table-size={ROWS}",
        f"--threads={traffic.connections}",
        "--rand-type=uniform",  # The default has so few hot rows that writers mostly deadlock.
        "--time=0",
        "--verbosity=1",
        "run",
    ]
    with contextlib.ExitStack() as stack:
        output = stack.enter_context(tempfile.TemporaryFile())
        reports, their_end = os.pipe()
        stack.callback(os.close, reports)
        variables = {"SYSBENCH_TEST": traffic.test, "SYSBENCH_REPORTS": str(their_end)}
        with open(their_end, "wb"):
            process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=[their_end],
                start_new_session=True,  # or, under autogroup, its threads starve the other loads
                env=os.environ | variables,
            )
        stack.enter_context(process)
        stack.callback(process.kill)
        assert process.stdin
        yield SysbenchLoad(server, traffic.connections, process.stdin, reports, output)
