"""Each of the benchmark's workloads gets every byte right, though flushes are cut short."""

import dataclasses

import pytest
from served import EAGER, FAULTY

from bench.workloads import BY_NAME, RUNTIME_WORKLOADS, WORKLOADS

IDLE_CONNECTIONS = 500  # fits the usual limit of 1,024 descriptors

NOTHING_HELD = {"haproxy", "node"}

# tests/faults has the servers in other languages.
UNTHREADED = [each for each in WORKLOADS if not each.is_threaded and each not in RUNTIME_WORKLOADS]


@pytest.mark.parametrize("workload", UNTHREADED, ids=lambda workload: workload.name)
def test_workload(serve, workload):
    served = serve(workload.recipe, FAULTY)
    idle = min(workload.traffic.idle_connections, IDLE_CONNECTIONS)
    traffic = dataclasses.replace(workload.traffic, idle_connections=idle)
    served.work(traffic, 10 * traffic.connections)
    assert (served.totals()["sends_held"] == 0) == (workload.name in NOTHING_HELD)


def served_after_work(serve, name):
    served = serve(BY_NAME[name].recipe, EAGER)
    served.work(BY_NAME[name].traffic)
    return served


def test_stat_tells_that_haproxy_forbids_itself_new_threads(serve):
    assert served_after_work(serve, "haproxy").totals()["declined_no_helper"] > 0


def test_stat_tells_that_node_generates_code(serve):
    served = served_after_work(serve, "node")
    assert served.process(served.server.pid)["reason"] == "generated_code"
