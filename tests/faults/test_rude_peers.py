"""Peers that reset or stall cost the other clients nothing, and get no wrong byte themselves."""

import ctypes
from pathlib import Path

import pytest
from fault_support import ALL, APACHE, NGINX_RING, REDIS, SOME_REQUESTS, each_of, needs_root

from bench.faults import RESETS, STALLED_PEERS, Victim
from tests.suites.network import CLONE_NEWNET, keep_only_loopback


def serve_among_rude_peers(served, subject):
    victim = Victim(served.server, subject.traffic, served.site)
    with served.under_load(subject.traffic, SOME_REQUESTS) as load:
        served.wait_for_rise(subject.saving, load)
        with STALLED_PEERS.strike(victim), RESETS.strike(victim):
            served.wait_for_rise(subject.saving, load)
        served.wait_for_rise(subject.saving, load)
    served.assert_all_on()


@each_of(*ALL)
def test_resets_and_stalled_peers(start, subject):
    serve_among_rude_peers(start(subject), subject)


@pytest.fixture
def small_send_buffers():
    """In a network namespace for this thread and what it starts."""
    with open("/proc/thread-self/ns/net") as usual:
        if not keep_only_loopback():
            pytest.skip("this host refuses network namespaces")
        try:
            Path("/proc/sys/net/ipv4/tcp_wmem").write_text("4096 16384 16384")
            yield
        finally:
            assert ctypes.CDLL(None).setns(usual.fileno(), CLONE_NEWNET) == 0


@needs_root
@each_of(NGINX_RING, REDIS, APACHE)
def test_the_same_when_sockets_have_little_memory(small_send_buffers, start, subject):
    served = start(subject)
    serve_among_rude_peers(served, subject)
    assert served.totals()["declined_no_room"] > 0
