"""The servers that meet faults, and the checks that they share."""

import os
import re
import signal
from dataclasses import dataclass, replace

import pytest

from bench import recipes
from bench.content import MEDIUM_PAGE, MIXED_FILES
from bench.recipes import Recipe, apache, nginx
from bench.server import wait_until
from bench.soak.cases import FERRY_OPTIONS
from bench.traffic import Traffic, files, redis_get_and_set

CONNECTIONS = 32
SOME_REQUESTS = 500
PAGES = files(MEDIUM_PAGE, *MIXED_FILES[:60], connections=CONNECTIONS)

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make this namespace")


@dataclass(frozen=True)
class Subject:
    name: str
    recipe: Recipe
    traffic: Traffic
    saving: str
    """A counter that rises while the server is accelerated."""
    options: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()

    def __str__(self):
        return self.name


NGINX = Subject("nginx", nginx(), PAGES, "sendfiles_fused")
NGINX_RING = replace(NGINX, name="nginx-ring", options=("--engine=ring",))
LIGHTTPD = Subject("lighttpd", recipes.LIGHTTPD, PAGES, "sends_held")
# Redis sends each reply in one call, so only an eager Ferry holds it.
REDIS = Subject(
    "redis",
    recipes.REDIS,
    replace(redis_get_and_set(), connections=CONNECTIONS),
    "sends_held",
    variables=("FERRY_TEST_EAGER=1",),
)
APACHE = Subject(
    "apache",
    apache("worker", None).with_room_for(3 * CONNECTIONS),
    PAGES,
    "thread_switches",
    FERRY_OPTIONS,
)
ALL = [NGINX, NGINX_RING, LIGHTTPD, REDIS, APACHE]


def each_of(*subjects):
    return pytest.mark.parametrize("subject", subjects, ids=str)


def assert_serves_accelerated(served, subject):
    """No reply is lost, and Ferry saves calls."""
    with served.under_load(subject.traffic, SOME_REQUESTS) as load:
        served.wait_for_rise(subject.saving, load)
    served.assert_all_on()


def wait_for_complaint(served, pattern):
    """This proves that the fault has reached the server."""
    wait_until(lambda: re.search(pattern, served.server.output()), f"the server says {pattern!r}")


def kill_server(served):
    os.kill(served.server.pid, signal.SIGKILL)
    served.server.launched.wait()
