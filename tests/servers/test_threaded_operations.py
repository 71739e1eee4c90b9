"""What an operator does to a busy server whose threads are on carriers."""

import dataclasses
import os
import re
import signal
import subprocess

import pytest

from bench.content import SMALL_PAGE
from bench.errors import BenchError
from bench.recipes import ECHO, apache
from bench.server import wait_until
from bench.soak.cases import APACHE_ERROR, BORROWING, FERRY_OPTIONS
from bench.traffic import echoes, files

CONNECTIONS = 32
PAGES = files(SMALL_PAGE, connections=CONNECTIONS)
# A child that is told to end closes its idle connections.
RETRIED_PAGES = dataclasses.replace(PAGES, retry=True)


def roomy_apache(mpm):
    return apache(mpm, None, access_log=True).with_room_for(2 * CONNECTIONS)


@pytest.fixture(params=["worker", "event"])
def served_apache(request, serve):
    variables = BORROWING if request.param == "event" else ()
    return serve(roomy_apache(request.param), variables, FERRY_OPTIONS)


def switches(served):
    return served.totals()["thread_switches"]


def wait_for_switches(served, load):
    def carriers_work():
        before = switches(served)
        load.wait_for_more(500)
        return switches(served) > before

    wait_until(carriers_work, "threads run on carriers")


def assert_ends_cleanly(served):
    wait_until(lambda: not served.server.own_pids(), "Apache has stopped")
    assert served.server.launched.wait() == 0
    assert not re.search(APACHE_ERROR, served.server.output())


def test_apache_restarts_gracefully_and_logs_every_request(served_apache):
    served = served_apache
    with served.under_load(RETRIED_PAGES) as load:
        for _ in range(2):
            wait_for_switches(served, load)
            old = served.workers()
            os.kill(served.server.pid, signal.SIGUSR1)
            wait_until(lambda old=old: not old & served.workers(), "the old children have ended")
        wait_for_switches(served, load)
    os.kill(served.server.pid, signal.SIGWINCH)
    assert_ends_cleanly(served)
    assert served.logged_requests() == load.requests


@pytest.mark.parametrize("number", [signal.SIGWINCH, signal.SIGTERM], ids=["graceful", "at_once"])
def test_apache_stops_under_load(served_apache, number):
    served = served_apache
    ended = "cannot connect|was lost .* after 0 of"
    with pytest.raises(BenchError, match=ended), served.under_load(RETRIED_PAGES) as load:
        wait_for_switches(served, load)
        os.kill(served.server.pid, number)
        load.wait_for_more(10**9)
    assert_ends_cleanly(served)


@pytest.mark.parametrize(
    ("recipe", "traffic"),
    [(roomy_apache("worker"), PAGES), (ECHO, echoes())],
    ids=["apache", "echo"],
)
def test_off_and_on_under_load(ferry, serve, recipe, traffic):
    served = serve(recipe, options=FERRY_OPTIONS)
    with served.under_load(traffic) as load:
        for _ in range(2):
            wait_for_switches(served, load)
            subprocess.run([ferry.command, "off", str(served.server.pid)], check=True)
            load.wait_for_more()
            before = switches(served)
            load.wait_for_more(500)
            assert switches(served) == before
            subprocess.run([ferry.command, "on", str(served.server.pid)], check=True)
        wait_for_switches(served, load)
