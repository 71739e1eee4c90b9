"""A server runs out of descriptors or memory no sooner than natively, and recovers."""

import contextlib
import subprocess
from dataclasses import replace

import pytest
from fault_support import (
    ALL,
    APACHE,
    CONNECTIONS,
    LIGHTTPD,
    NGINX,
    NGINX_RING,
    REDIS,
    SOME_REQUESTS,
    assert_serves_accelerated,
    each_of,
    wait_for_complaint,
)

from bench.content import MEDIUM_PAGE, MIXED_FILES
from bench.errors import BenchError
from bench.faults import DESCRIPTOR_SHORTAGE, MEMORY_SHORTAGE, Victim
from bench.recipes import ECHO
from bench.server import wait_until
from bench.traffic import echoes, files, http_request, read_http_body, redis_command

FEW_DESCRIPTORS = ["prlimit", "--nofile=200:200"]


def crowd(stack, server, size):
    return [stack.enter_context(server.connect()) for _ in range(size)]


def status_of(client, name):
    client.request("GET", f"/{name}")
    with client.getresponse() as reply:
        reply.read()
        return reply.status


@each_of(*ALL)
def test_the_descriptor_limit_falls_below_what_is_in_use(start, site, subject):
    unseen = reversed(MIXED_FILES)
    served = start(subject)
    with (
        served.http() as client,
        served.under_load(replace(subject.traffic, tolerant=True), SOME_REQUESTS) as load,
    ):
        served.wait_for_rise(subject.saving, load)
        assert not subject.traffic.http or status_of(client, MEDIUM_PAGE) == 200
        with (
            DESCRIPTOR_SHORTAGE.strike(Victim(served.server, subject.traffic, site)),
            contextlib.ExitStack() as stack,
        ):
            if subject.traffic.http:
                wait_until(lambda: status_of(client, next(unseen)) != 200, "a file is refused")
            else:
                crowd(stack, served.server, 16)
                wait_for_complaint(served, DESCRIPTOR_SHORTAGE.complaint)
    assert_serves_accelerated(served, subject)


def clients_until_refusal(served):
    page = (served.site / MEDIUM_PAGE).read_bytes()
    clients = 0
    with contextlib.ExitStack() as stack, pytest.raises(BenchError, match=" 500 "):
        while True:
            [client] = crowd(stack, served.server, 1)
            client.sendall(http_request(MEDIUM_PAGE))
            with client.makefile("rb") as replies:
                assert read_http_body(replies) == page
            clients += 1
    return clients


@each_of(NGINX, NGINX_RING)
def test_nginx_takes_as_many_clients_as_natively(start, subject):
    native = start(subject, FEW_DESCRIPTORS, natively=True)
    served = start(subject, FEW_DESCRIPTORS)
    with served.under_load(subject.traffic, SOME_REQUESTS) as load:
        served.wait_for_rise("opens_saved", load)
    assert clients_until_refusal(served) == clients_until_refusal(native)
    assert_serves_accelerated(served, subject)


@each_of(NGINX, NGINX_RING)
def test_nginx_runs_out_of_memory(start, site, subject):
    served = start(subject)
    with served.under_load(replace(subject.traffic, tolerant=True), SOME_REQUESTS) as load:
        served.wait_for_rise(subject.saving, load)
        with (
            MEMORY_SHORTAGE.strike(Victim(served.server, subject.traffic, site)),
            contextlib.ExitStack() as stack,
        ):
            for client in crowd(stack, served.server, 300):
                client.sendall(b"GET / HTTP/1.1\r\nCookie: " + b"x" * 4000)  # needs a buffer
            wait_for_complaint(served, MEMORY_SHORTAGE.complaint)
    assert_serves_accelerated(served, subject)


def test_apache_replaces_a_child_that_runs_out_of_memory(start, site):
    served = start(APACHE)
    with served.under_load(replace(APACHE.traffic, tolerant=True), SOME_REQUESTS) as load:
        served.wait_for_rise(APACHE.saving, load)
        old = served.workers()
        with (
            MEMORY_SHORTAGE.strike(Victim(served.server, APACHE.traffic, site)),
            contextlib.ExitStack() as stack,
        ):
            crowd(stack, served.server, CONNECTIONS)
            wait_until(lambda: not old & served.workers(), "the child has given up")
    assert_serves_accelerated(served, APACHE)


@each_of(NGINX_RING, LIGHTTPD, replace(APACHE, name="echo", recipe=ECHO, traffic=echoes()))
def test_ferry_finds_no_memory_and_starts_later(ferry, start, site, subject):
    """The server has made its own allocations by then, so it needs no more."""
    served = start(subject)
    traffic = files(MEDIUM_PAGE, connections=16) if subject.traffic.http else subject.traffic
    subprocess.run([ferry.command, "off", str(served.server.pid)], check=True)
    with served.under_load(traffic) as load:
        with MEMORY_SHORTAGE.strike(Victim(served.server, traffic, site)):
            subprocess.run([ferry.command, "on", str(served.server.pid)], check=True)
            before = served.totals()[subject.saving]
            load.wait_for_more()
            assert served.totals()[subject.saving] == before
        served.wait_for_rise(subject.saving, load)


def test_redis_aborts_for_lack_of_memory_as_it_does_natively(start, site):
    def last_words(served):
        with served.server.connect() as client, client.makefile("rb") as replies:
            served.work(REDIS.traffic, SOME_REQUESTS)
            with MEMORY_SHORTAGE.strike(Victim(served.server, REDIS.traffic, site)):
                client.sendall(redis_command(b"PING"))
                answer = replies.readline()
                client.sendall(redis_command(b"SETRANGE", b"large", b"100000000", b"x"))
                rest = replies.read()
                status = served.server.launched.wait(30)
        return answer, rest, status, "Out Of Memory" in served.server.output()

    no_core = ["prlimit", "--core=0"]
    native = last_words(start(REDIS, no_core, natively=True))
    assert last_words(start(REDIS, no_core)) == native
    assert native[-1]
