"""Each of the benchmark's workloads gets every byte right, though flushes are cut short."""

import dataclasses

import pytest
from served import FAULTY

from bench.workloads import BY_NAME, WORKLOADS

IDLE_CONNECTIONS = 500  # fits the usual limit of 1,024 descriptors

NOTHING_HELD = {
    "haproxy": "helper",  # It forbids itself new threads, with RLIMIT_NPROC.
    "node": "generate",  # Generated code could make calls that Ferry misses.
}


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_workload(serve, workload):
    served = serve(workload.recipe, FAULTY)
    idle = min(workload.traffic.idle_connections, IDLE_CONNECTIONS)
    traffic = dataclasses.replace(workload.traffic, idle_connections=idle)
    served.work(traffic, 10 * traffic.connections)
    assert (served.totals()["sends_held"] == 0) == (workload.name in NOTHING_HELD)


@pytest.mark.parametrize("name", NOTHING_HELD)
def test_stat_says_why_nothing_is_held(serve, name):
    served = serve(BY_NAME[name].recipe)
    served.work(BY_NAME[name].traffic)
    assert NOTHING_HELD[name] in (served.process(served.server.pid)["reason"] or "")
