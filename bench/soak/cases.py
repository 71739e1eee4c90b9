"""The table of what is soaked."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench import recipes
from bench.content import MIXED_FILES
from bench.database import check_table
from bench.recipes import Recipe, apache, mariadb
from bench.server import Server
from bench.traffic import READ_WRITE_OLTP, AnyTraffic, files, host_queries, memcached_get_and_set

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
    is_carried: bool = True
    """Whether its threads must have run on carriers."""
    variables: tuple[str, ...] = ()


def _at_home_and_borrowed(case: Case) -> list[Case]:
    """For a server whose threads Ferry may see no reason to borrow."""
    borrowed = replace(case, name=f"{case.name}-borrowed", variables=BORROWING)
    return [replace(case, is_carried=False), borrowed]


APACHE_ERROR = r":(error|crit|alert|emerg)\]|exit signal"
_FILES = files(*MIXED_FILES[:8])

CASES = [
    Case("apache-worker", apache("worker", None), _FILES, APACHE_ERROR),
    # A child whose threads are all busy closes idle connections.
    *_at_home_and_borrowed(
        Case("apache-event", apache("event"), replace(_FILES, retry=True), APACHE_ERROR)
    ),
    *_at_home_and_borrowed(
        Case(
            "mariadb-write",
            # A pool that the table fills at once: a larger one would look like growth.
            mariadb(buffer_pool="32M"),
            READ_WRITE_OLTP,
            r"\[ERROR\]",
            lambda server, transactions: check_table(server.port, transactions),
        )
    ),
    *_at_home_and_borrowed(Case("bind", recipes.BIND, host_queries(), r"(?i)\berror\b|assertion")),
    *_at_home_and_borrowed(Case("memcached", recipes.MEMCACHED, memcached_get_and_set(), r".")),
]
