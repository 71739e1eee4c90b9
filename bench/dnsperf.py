"""Drives dnsperf. UDP has no connections to keep, so each slice is a run of its own."""

import contextlib
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bench.server import Server
from bench.slices import Slice
from bench.traffic import Queries

_PATIENCE_SECONDS = 15
_SHORTEST_SECONDS = 0.01  # To dnsperf, 0 is no limit.
_MOST_SOCKETS = 256
_NONE_SENT = re.compile(r"Queries sent: +0$", re.MULTILINE)
_NONE_LOST = re.compile(r"Queries lost: +0 ")
_REPORT = re.compile(
    r"Response codes: +NOERROR (\d+) \(100.00%\)\n"
    r".*Run time \(s\): +([\d.]+).*?Average Latency \(s\): +([\d.]+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class DnsperfLoad:
    server: Server
    command: Sequence[str]

    def run(self, seconds: float) -> Slice:
        """Fails if a query is lost, or if its answer is an error."""
        seconds = max(seconds, _SHORTEST_SECONDS)
        command = [*self.command, "-l", f"{seconds:f}"]
        start = time.monotonic()
        done = subprocess.run(command, capture_output=True, text=True)
        # By a race of its own, dnsperf now and then times a query out as it sends it.
        has_waited = time.monotonic() - start >= _PATIENCE_SECONDS
        has_lost = has_waited and not _NONE_LOST.search(done.stdout)
        if _NONE_SENT.search(done.stdout) and seconds < _PATIENCE_SECONDS:
            return self.run(2 * seconds)  # On a busy machine the time was up before it had a core.
        if has_lost or not (report := _REPORT.search(done.stdout)):
            raise self.server.failure(f"dnsperf says:\n{done.stdout[-700:]}{done.stderr[-700:]}")
        return Slice(int(report[1]), float(report[2]), float(report[3]) * 1e6)


@contextlib.contextmanager
def loading(server: Server, traffic: Queries, prefix: Sequence[str]) -> Iterator[DnsperfLoad]:
    with tempfile.NamedTemporaryFile("w", prefix="ferry-queries-") as queries:
        queries.writelines(f"{name} A\n" for name in traffic.names)
        queries.flush()
        options = {
            "-s": "127.0.0.1",
            "-a": "127.0.0.1",
            "-p": server.port,
            "-d": queries.name,
            "-q": traffic.connections,
            "-c": min(traffic.connections, _MOST_SOCKETS),
            "-t": _PATIENCE_SECONDS,
        }
        words = (str(word) for option in options.items() for word in option)
        yield DnsperfLoad(server, [*prefix, "dnsperf", *words])
