"""Drives the load generator of programs/load."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BenchError
from bench.paths import LOAD
from bench.server import Server
from bench.slices import Slice
from bench.traffic import Exchange, Traffic


@dataclass(frozen=True)
class ScriptedLoad:
    server: Server
    traffic: Traffic
    process: "subprocess.Popen[bytes]"

    def run(self, seconds: float, rate: float = 0) -> Slice:
        """`rate` is in requests a second; 0 is as many as the server takes."""
        assert self.process.stdin and self.process.stdout and self.process.stderr
        pipeline = self.traffic.requests_per_exchange
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{seconds} {rate / pipeline}\n".encode())
        line = self.process.stdout.readline()
        if not line:
            raise self.server.failure(self.process.stderr.read().decode(errors="replace"))
        done = json.loads(line)
        requests, lost = done["exchanges"] * pipeline, done["lost"] * pipeline
        return Slice(requests, done["seconds"], done["mean_us"], done["p99_us"], lost)


def exchange_once(server: Server, exchange: Exchange) -> None:
    with server.connect() as client, client.makefile("rb") as replies:
        client.sendall(exchange.request)
        if (reply := replies.read(len(exchange.reply))) != exchange.reply:
            raise BenchError(f"{exchange.request[:60]!r} got the wrong reply {reply[:60]!r}")


@contextlib.contextmanager
def loading(
    server: Server, traffic: Traffic, site: Path, prefix: Sequence[str]
) -> Iterator[ScriptedLoad]:
    if traffic.preparation:
        exchange_once(server, traffic.preparation)
    with tempfile.NamedTemporaryFile(prefix="ferry-script-") as script:
        for each in traffic.exchanges(site):
            script.write(f"{each.weight} {len(each.request)} {len(each.reply)}\n".encode())
            script.write(each.request + each.reply)
        script.flush()

        switches = {
            "--http": traffic.http,
            "--tls": traffic.tls,
            "--retry": traffic.retry,
            "--tolerant": traffic.tolerant,
        }
        command = [
            *prefix,
            str(LOAD),
            f"--port={server.port}",
            f"--connections={traffic.connections}",
            f"--idle={traffic.idle_connections}",
            *(switch for switch, is_on in switches.items() if is_on),
            script.name,
        ]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            try:
                yield ScriptedLoad(server, traffic, process)
            finally:
                process.kill()
