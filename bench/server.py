"""Starts a server from its recipe, and stops all of it afterwards."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import processes
from bench.content import CERTIFICATE
from bench.errors import BenchError
from bench.paths import CONFIGS
from bench.recipes import Recipe

SLOWDOWN = int(os.environ.get("TEST_SLOWDOWN", "1"))  # see docs/platforms.md


def wait_until(condition: Callable[[], object], what: str, seconds: float = 30) -> None:
    seconds *= SLOWDOWN
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise BenchError(f"waited {seconds} s in vain until {what}")
        time.sleep(0.02)


@dataclass
class Server:
    recipe: Recipe
    folder: Path
    port: int
    launched: "subprocess.Popen[bytes]"
    upstream: "Server | None"
    daemon_pid: int = 0

    @property
    def pid(self) -> int:
        """The first process, which also leads the session of all the others."""
        return self.daemon_pid or self.launched.pid

    @property
    def parts(self) -> "list[Server]":
        """This server and the upstreams that are measured with it."""
        if self.upstream is None or self.upstream.recipe.is_scenery:
            return [self]
        return [self, *self.upstream.parts]

    def own_pids(self) -> list[int]:
        return [each.pid for each in processes.session_members(self.pid) if not each.is_zombie]

    def workers(self) -> set[int]:
        return set(self.own_pids()) - {self.pid}

    def all_pids(self) -> list[int]:
        return [pid for part in self.parts for pid in part.own_pids()]

    def cpu_ns(self) -> int:
        return sum(processes.cpu_ns(part.pid) for part in self.parts)

    def output(self) -> str:
        return (self.folder / "output").read_text(errors="replace")

    def failure(self, complaint: str) -> BenchError:
        return BenchError(f"{complaint.strip()}\n{self.output()[-2000:]}".strip())

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)


def _fill_in(text: str, values: Mapping[str, str]) -> str:
    return re.sub(r"@(\w+)@", lambda match: _fill_in(values[match[1]], values), text)


def _address(recipe: Recipe, folder: Path, port: int) -> str:
    return str(folder / "socket") if recipe.on_unix_socket else f"127.0.0.1:{port}"


def _values(
    recipe: Recipe, folder: Path, port: int, site: Path, upstream: Server | None
) -> dict[str, str]:
    values = {
        "folder": str(folder),
        "site": str(site),
        "certificate": str(site / CERTIFICATE),
        "port": str(port),
        "address": _address(recipe, folder, port),
    }
    if upstream:
        scheme = "unix:" if upstream.recipe.on_unix_socket else ""
        values["upstream"] = scheme + _address(upstream.recipe, upstream.folder, upstream.port)
    return values | dict(recipe.settings)


def _is_ready(server: Server) -> bool:
    status = server.launched.poll()
    is_daemon = server.recipe.settings.get("daemon") == "on"
    if status or (status == 0 and not is_daemon):
        raise BenchError(f"{server.recipe.command[0]} ended with {status}:\n{server.output()}")
    if is_daemon:
        with contextlib.suppress(FileNotFoundError, ValueError):
            server.daemon_pid = int((server.folder / "server.pid").read_text())
        return server.daemon_pid != 0
    if server.recipe.ready_output:
        return server.recipe.ready_output in server.output()
    if server.recipe.on_unix_socket:
        return (server.folder / "socket").exists()
    with contextlib.suppress(ConnectionRefusedError), server.connect():
        return True
    return False


def _kill(server: Server) -> None:
    """Nothing that a server would save outlives its folder, and this also ends one that hangs."""

    def none_left_to_kill() -> bool:
        pids = server.own_pids()
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return not pids

    wait_until(none_left_to_kill, "the server has ended")
    server.launched.wait()


@contextlib.contextmanager
def running(
    recipe: Recipe, site: Path, prefix: Sequence[str] = (), scenery_prefix: Sequence[str] = ()
) -> Iterator[Server]:
    """`prefix` goes in front of the command, and in front of those of measured upstreams."""
    with contextlib.ExitStack() as stack:
        upstream = None
        if recipe.upstream:
            its_prefix = scenery_prefix if recipe.upstream.is_scenery else prefix
            upstream = stack.enter_context(running(recipe.upstream, site, its_prefix))

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ferry-server-")))
        folder.chmod(0o1777)  # Workers drop their privileges.

        # A socket that is bound but does not listen keeps the port free for the server alone.
        reservation = stack.enter_context(socket.socket())
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        port = reservation.getsockname()[1]

        values = _values(recipe, folder, port, site, upstream)
        for name in recipe.configs:
            (folder / name).write_text(_fill_in((CONFIGS / name).read_text(), values))
        if recipe.provide:
            recipe.provide(folder, site)
        with (folder / "output").open("ab") as output:
            launched = subprocess.Popen(
                [*prefix, *(_fill_in(word, values) for word in recipe.command)],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        server = Server(recipe, folder, port, launched, upstream)
        stack.callback(_kill, server)
        wait_until(lambda: _is_ready(server), f"{recipe.command[0]} listens")
        yield server
