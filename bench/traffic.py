"""What the load asks, and what it must get back."""

import http.client
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from bench.content import PHP_PAGE, PHP_PAGE_OUTPUT, ZONE_HOSTS
from bench.errors import BenchError

_KEYS = [b"key:%06d" % number for number in range(1024)]


@dataclass(frozen=True)
class Exchange:
    request: bytes
    reply: bytes
    """For HTTP, the body."""
    weight: float = 1


@dataclass(frozen=True)
class Traffic:
    exchanges: Callable[[Path], Sequence[Exchange]]
    """Given the site."""
    preparation: Exchange | None = None
    requests_per_exchange: int = 1
    connections: int = 50
    idle_connections: int = 0
    http: bool = False
    tls: bool = False
    retry: bool = False
    """Whether the server may close a connection between replies without saying so."""
    tolerant: bool = False
    """Whether replies may be cut or refused. What does arrive must still be right."""


@dataclass(frozen=True)
class Oltp:
    test: str
    """One of sysbench's."""
    connections: int = 50


@dataclass(frozen=True)
class Queries:
    names: Sequence[str]
    connections: int = 50
    """How many queries are out at a time."""


AnyTraffic = Traffic | Oltp | Queries

POINT_SELECT = Oltp("oltp_point_select")
READ_ONLY_OLTP = Oltp("oltp_read_only")
READ_WRITE_OLTP = Oltp("oltp_read_write")


def host_queries() -> Queries:
    return Queries([f"host{number}.bench.test" for number in range(1, ZONE_HOSTS + 1)])


def http_request(name: str, close: bool = False) -> bytes:
    closing = "Connection: close\r\n" if close else ""
    return f"GET /{name} HTTP/1.1\r\nHost: localhost\r\n{closing}\r\n".encode()


def read_http_body(stream: BufferedIOBase) -> bytes:
    if not (status := stream.readline()).startswith(b"HTTP/1.1 200 "):
        raise BenchError(f"expected status 200, but got {status[:60]!r}")
    return stream.read(int(http.client.parse_headers(stream)["Content-Length"]))


def files(
    *names: str, close: bool = False, connections: int = 50, idle: int = 0, tls: bool = False
) -> Traffic:
    """By Zipf's law: the nth file is asked for 1/n as often as the first."""

    def exchanges(site: Path) -> list[Exchange]:
        return [
            Exchange(http_request(name, close), (site / name).read_bytes(), 1 / rank)
            for rank, name in enumerate(names, start=1)
        ]

    return Traffic(exchanges, connections=connections, idle_connections=idle, http=True, tls=tls)


def php_page() -> Traffic:
    return Traffic(lambda _: [Exchange(http_request(PHP_PAGE), PHP_PAGE_OUTPUT)], http=True)


def echoes() -> Traffic:
    return Traffic(lambda _: [Exchange(_value(key), _value(key)) for key in _KEYS])


def redis_string(value: bytes) -> bytes:
    return b"$%d\r\n%s\r\n" % (len(value), value)


def redis_command(*words: bytes) -> bytes:
    return b"*%d\r\n" % len(words) + b"".join(map(redis_string, words))


def _value(key: bytes) -> bytes:
    return key * 10


def _joined(exchanges: Sequence[Exchange]) -> Exchange:
    return Exchange(
        b"".join(each.request for each in exchanges), b"".join(each.reply for each in exchanges)
    )


def _key_value_traffic(
    commands: Sequence[Exchange], stores: Sequence[Exchange], pipeline: int
) -> Traffic:
    groups = [_joined(commands[at : at + pipeline]) for at in range(0, len(commands), pipeline)]
    return Traffic(lambda _: groups, _joined(stores), requests_per_exchange=pipeline)


def _redis_sets() -> list[Exchange]:
    return [Exchange(redis_command(b"SET", key, _value(key)), b"+OK\r\n") for key in _KEYS]


def redis_set(pipeline: int = 1) -> Traffic:
    return _key_value_traffic(_redis_sets(), _redis_sets(), pipeline)


def _redis_gets() -> list[Exchange]:
    return [Exchange(redis_command(b"GET", key), redis_string(_value(key))) for key in _KEYS]


def redis_get(pipeline: int = 1) -> Traffic:
    return _key_value_traffic(_redis_gets(), _redis_sets(), pipeline)


def redis_get_and_set() -> Traffic:
    return _key_value_traffic(_redis_gets() + _redis_sets(), _redis_sets(), pipeline=1)


def _memcached_gets_and_sets() -> tuple[list[Exchange], list[Exchange]]:
    gets, sets = [], []
    for key in _KEYS:
        size_and_value = b"%d\r\n%s\r\n" % (len(_value(key)), _value(key))
        gets.append(Exchange(b"get %s\r\n" % key, b"VALUE %s 0 %sEND\r\n" % (key, size_and_value)))
        sets.append(Exchange(b"set %s 0 0 %s" % (key, size_and_value), b"STORED\r\n"))
    return gets, sets


def memcached_get(pipeline: int = 1) -> Traffic:
    return _key_value_traffic(*_memcached_gets_and_sets(), pipeline)


def memcached_get_and_set() -> Traffic:
    gets, sets = _memcached_gets_and_sets()
    return _key_value_traffic(gets + sets, sets, pipeline=1)
