"""What goes wrong around a busy server. Each fault lasts as long as its `with` block.

None reaches beyond the server's own processes and connections.
"""

import contextlib
import os
import random
import resource
import signal
import socket
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from bench.errors import BenchError
from bench.processes import set_limit
from bench.scripted_load import exchange_once
from bench.server import Server, wait_until
from bench.traffic import Exchange, Traffic, read_http_body, redis_command

_RESETS = 100
_STALLED_PEERS = 8
# More replies than the sockets hold, for fewer requests than they do.
_PIPELINE_REPLY_BYTES = 512 << 10
_PIPELINE_REQUEST_BYTES = 64 << 10
_SCANT_DESCRIPTORS = 3


@dataclass(frozen=True)
class Victim:
    server: Server
    traffic: Traffic
    site: Path


@dataclass(frozen=True)
class Fault:
    name: str
    strike: Callable[[Victim], AbstractContextManager[None]]
    cuts: bool = False
    """Whether other clients may lose replies."""
    complaint: str = ""
    """A pattern for what the server may log about it."""


def _narrow_connection(server: Server) -> socket.socket:
    """With Ethernet's segments the server gets a send buffer of kilobytes, not megabytes."""
    peer = socket.socket()
    peer.settimeout(30)
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1460)
    peer.connect(("127.0.0.1", server.port))
    return peer


def _pipeline(exchanges: Sequence[Exchange], generator: random.Random) -> list[Exchange]:
    weights = [each.weight for each in exchanges]
    chosen, request_bytes, reply_bytes = [], 0, 0
    for each in generator.choices(exchanges, weights, k=4096):
        request_bytes += len(each.request)
        reply_bytes += len(each.reply)
        chosen.append(each)
        if request_bytes > _PIPELINE_REQUEST_BYTES or reply_bytes > _PIPELINE_REPLY_BYTES:
            break
    return chosen


def _ask(peer: socket.socket, asked: Sequence[Exchange]) -> None:
    peer.sendall(b"".join(each.request for each in asked))


def _check_replies(victim: Victim, replies: BufferedIOBase, asked: Sequence[Exchange]) -> None:
    for number, each in enumerate(asked):
        reply = read_http_body(replies) if victim.traffic.http else replies.read(len(each.reply))
        if reply != each.reply:
            raise BenchError(f"reply {number}, to {each.request[:60]!r}, is cut or wrong")


@contextlib.contextmanager
def _resets(victim: Victim) -> Iterator[None]:
    """Before the first reply, between two, or after the last."""
    generator = random.Random(1)
    exchanges = victim.traffic.exchanges(victim.site)
    for _ in range(_RESETS):
        asked = generator.choices(exchanges, k=generator.choice((1, 2, 30)))
        with _narrow_connection(victim.server) as peer, peer.makefile("rb") as replies:
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            _ask(peer, asked)
            _check_replies(victim, replies, asked[: generator.randint(0, len(asked))])
    yield


@contextlib.contextmanager
def _stalled_peers(victim: Victim) -> Iterator[None]:
    """Afterwards half of them read everything, and the others leave with their replies unread."""
    generator = random.Random(1)
    exchanges = victim.traffic.exchanges(victim.site)
    with contextlib.ExitStack() as stack:
        stalled = []
        for _ in range(_STALLED_PEERS):
            peer = stack.enter_context(_narrow_connection(victim.server))
            asked = _pipeline(exchanges, generator)
            _ask(peer, asked)
            stalled.append((peer, asked))
        yield
        for peer, asked in stalled[::2]:
            with peer.makefile("rb") as replies:
                _check_replies(victim, replies, asked)


def _wait_for_successors(server: Server, old: set[int]) -> None:
    wait_until(lambda: (now := server.workers()) and not now & old, "the workers are new")


@contextlib.contextmanager
def _killed_workers(victim: Victim) -> Iterator[None]:
    old = victim.server.workers()
    for pid in old:
        os.kill(pid, signal.SIGKILL)
    _wait_for_successors(victim.server, old)
    yield


def replace_workers(server: Server, number: signal.Signals) -> None:
    old = server.workers()
    os.kill(server.pid, number)
    _wait_for_successors(server, old)


def reload_by(number: signal.Signals) -> Fault:
    """Workers that retire close their idle connections, so the traffic must retry."""

    @contextlib.contextmanager
    def reload(victim: Victim) -> Iterator[None]:
        replace_workers(victim.server, number)
        yield

    return Fault("reload", reload)


@contextlib.contextmanager
def lowered_limit(server: Server, name: str, limit: int) -> Iterator[None]:
    """For the processes that serve. A master keeps its limit, and so new workers do."""
    pids = server.workers() or {server.pid}
    usual = resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[0]
    for pid in pids:
        set_limit(pid, name, f"{limit}:")
    yield
    for pid in pids & set(server.own_pids()):
        set_limit(pid, name, f"{usual}:")


def _descriptor_shortage(victim: Victim) -> AbstractContextManager[None]:
    """The limit falls below the numbers in use."""
    return lowered_limit(victim.server, "nofile", _SCANT_DESCRIPTORS)


def _memory_shortage(victim: Victim) -> AbstractContextManager[None]:
    """No mapping can be made, and the heap cannot grow."""
    return lowered_limit(victim.server, "as", 0)


@contextlib.contextmanager
def _snapshot(victim: Victim) -> Iterator[None]:
    started = Exchange(redis_command(b"BGSAVE"), b"+Background saving started\r\n")
    exchange_once(victim.server, started)
    yield
    wait_until(lambda: not victim.server.workers(), "Redis has saved")


RESETS = Fault("resets", _resets, complaint="endpoint is not connected")
STALLED_PEERS = Fault("stalled peers", _stalled_peers)
KILLED_WORKERS = Fault("killed workers", _killed_workers, True, r"(?i)signal (9|killed)")
DESCRIPTOR_SHORTAGE = Fault("descriptor shortage", _descriptor_shortage, True, "Too many open")
MEMORY_SHORTAGE = Fault("memory shortage", _memory_shortage, True, "Cannot allocate memory")
REDIS_SNAPSHOT = Fault("snapshot", _snapshot)
