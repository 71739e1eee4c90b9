"""`kill -9` cuts replies visibly and loses nothing that was acknowledged."""

import contextlib
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from fault_support import (
    APACHE,
    CONNECTIONS,
    LIGHTTPD,
    NGINX,
    NGINX_RING,
    REDIS,
    SOME_REQUESTS,
    Subject,
    assert_serves_accelerated,
    each_of,
    kill_server,
)
from redis_counter import Counter, durable_redis

from bench.content import LARGE_FILE
from bench.database import check_table
from bench.errors import BenchError
from bench.faults import KILLED_WORKERS, Victim
from bench.load import loading
from bench.recipes import mariadb
from bench.server import wait_until
from bench.soak.cases import FERRY_OPTIONS
from bench.traffic import READ_WRITE_OLTP, http_request, read_http_body


@each_of(NGINX, NGINX_RING, APACHE)
def test_workers_are_killed(start, site, subject):
    served = start(subject)
    with (
        served.under_load(replace(subject.traffic, tolerant=True), SOME_REQUESTS) as load,
        served.server.connect() as client,
        client.makefile("rb") as replies,
    ):
        served.wait_for_rise(subject.saving, load)
        client.sendall(http_request(LARGE_FILE))
        replies.peek(1)
        with KILLED_WORKERS.strike(Victim(served.server, subject.traffic, site)):
            part, whole = read_http_body(replies), (site / LARGE_FILE).read_bytes()
        assert len(part) < len(whole)
        assert whole.startswith(part)
    assert_serves_accelerated(served, subject)


def test_lighttpd_restarts_gracefully(start):
    served = start(LIGHTTPD)
    with served.under_load(replace(LIGHTTPD.traffic, retry=True), SOME_REQUESTS) as load:
        served.wait_for_rise(LIGHTTPD.saving, load)
        os.kill(served.server.pid, signal.SIGUSR1)
        wait_until(lambda: served.server.output().count("server started") == 2, "it restarts")
    assert_serves_accelerated(served, LIGHTTPD)


def test_redis_keeps_every_write_that_it_has_acknowledged(start, open_folder):
    def count_until_cut(counter):
        with contextlib.suppress(ConnectionError):
            while True:
                counter.add()

    subject = durable_redis(open_folder)
    served = start(subject)
    counters = [Counter(served.server, b"counter:%d" % number) for number in range(4)]
    with ThreadPoolExecutor(len(counters)) as threads:
        counting = threads.map(count_until_cut, counters)
        try:
            wait_until(lambda: min(each.acknowledged for each in counters) > 1000, "all count")
            assert served.totals()[REDIS.saving] > 0
        finally:
            kill_server(served)
        list(counting)
    served = start(subject)
    for each in counters:
        assert each.acknowledged <= each.stored_in(served.server) <= each.asked
    assert_serves_accelerated(served, subject)


def test_mariadb_recovers_whole_transactions(start, site):
    traffic = replace(READ_WRITE_OLTP, connections=CONNECTIONS)
    recipe = mariadb().with_room_for(CONNECTIONS)
    subject = Subject("mariadb", recipe, traffic, "calls", FERRY_OPTIONS)
    served = start(subject)
    with loading(served.server, traffic, site) as load, ThreadPoolExecutor(1) as threads:
        load.run(0)
        goal = served.totals()[subject.saving] + 100 * CONNECTIONS
        writing = threads.submit(load.run, 60)
        try:
            wait_until(lambda: served.totals()[subject.saving] > goal, "transactions are under way")
        finally:
            kill_server(served)
        with pytest.raises(BenchError, match="Lost connection"):
            writing.result()

    def take_over(folder, _site):
        shutil.move(served.server.folder / "data", folder)
        (folder / "mariadb-start.sql").write_text("")

    successor = start(replace(subject, recipe=replace(recipe, provide=take_over)))
    check_table(successor.server.port, transactions=0)
    assert "crash recovery" in successor.server.output()
