"""The table of what is soaked."""

import signal
from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import faults, recipes
from bench.content import MEDIUM_PAGE, MIXED_FILES
from bench.database import check_table
from bench.faults import Fault
from bench.recipes import ACCESS_LOG, Recipe, apache, mariadb, nginx
from bench.server import Server
from bench.traffic import (
    READ_WRITE_OLTP,
    AnyTraffic,
    files,
    host_queries,
    memcached_get_and_set,
    redis_get_and_set,
)

FERRY_OPTIONS = ("--threads", "--carriers=2")
SWITCHES = "thread_switches"
BORROWING = ("FERRY_TEST_BORROW=1",)


@dataclass(frozen=True)
class Case:
    name: str
    recipe: Recipe
    traffic: AnyTraffic
    error_line: str
    """A pattern that no line of the server's output may have."""
    check: Callable[[Server, int], None] = lambda _server, _requests: None
    """Runs after the load."""
    saving: str = SWITCHES
    """A counter of Ferry's that must still rise after the last fault."""
    options: tuple[str, ...] = FERRY_OPTIONS
    variables: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()
    """They take turns."""
    queries_per_request: int = 1


def _at_home_and_borrowed(case: Case) -> list[Case]:
    """For a server whose threads Ferry may see no reason to borrow."""
    borrowed = replace(case, name=f"{case.name}-borrowed", variables=BORROWING)
    return [replace(case, saving="calls"), borrowed]


APACHE_ERROR = r":(error|crit|alert|emerg)\]|exit signal"
NGINX_ERROR = r"\[(error|crit|alert|emerg)\]"
_FILES = files(*MIXED_FILES[:8])
_MANY_FILES = files(*MIXED_FILES)
_PEERS = (faults.RESETS, faults.STALLED_PEERS)

_NGINX = Case(
    "nginx",
    nginx(access_log=ACCESS_LOG),
    _MANY_FILES,
    NGINX_ERROR,
    saving="opens_saved",
    options=(),
    faults=(*_PEERS, faults.DESCRIPTOR_SHORTAGE, faults.MEMORY_SHORTAGE),
)
_REDIS = Case(
    "redis",
    recipes.REDIS,
    redis_get_and_set(),
    r"(?i)\berror\b|bug report",
    saving="calls_shortened",
    options=(),
    faults=(*_PEERS, faults.REDIS_SNAPSHOT),
)

CASES = [
    _NGINX,
    # A case of its own, since a new worker would hide what the old one had leaked.
    replace(
        _NGINX,
        name="nginx-replaced",
        recipe=nginx(workers="2", access_log=ACCESS_LOG),
        traffic=replace(_MANY_FILES, retry=True),
        faults=(faults.reload_by(signal.SIGHUP), faults.KILLED_WORKERS),
    ),
    Case(
        "lighttpd",
        recipes.LIGHTTPD,
        files(MEDIUM_PAGE, *MIXED_FILES),
        r"^(?!.*server (started|stopped))",
        saving="sends_held",
        options=(),
        faults=_PEERS,
    ),
    _REDIS,
    replace(_REDIS, name="redis-eager", saving="sends_held", variables=("FERRY_TEST_EAGER=1",)),
    Case("apache-worker", apache("worker", None), _FILES, APACHE_ERROR, faults=_PEERS),
    # A child whose threads are all busy closes idle connections.
    *_at_home_and_borrowed(
        Case(
            "apache-event",
            apache("event"),
            replace(_FILES, retry=True),
            APACHE_ERROR,
            faults=_PEERS,
        )
    ),
    *_at_home_and_borrowed(
        Case(
            "mariadb-write",
            # A pool that the table fills at once: a larger one would look like growth.
            mariadb(buffer_pool="32M"),
            READ_WRITE_OLTP,
            r"\[ERROR\]",
            lambda server, transactions: check_table(server.port, transactions),
            queries_per_request=20,
        )
    ),
    *_at_home_and_borrowed(Case("bind", recipes.BIND, host_queries(), r"(?i)\berror\b|assertion")),
    *_at_home_and_borrowed(
        Case("memcached", recipes.MEMCACHED, memcached_get_and_set(), r".", faults=_PEERS)
    ),
]
