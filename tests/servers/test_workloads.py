"""Each of the benchmark's workloads gets every byte right, though flushes are cut short."""

import dataclasses

import pytest
from served import FAULTY

from bench.workloads import WORKLOADS

IDLE_CONNECTIONS = 500  # fits the usual limit of 1,024 descriptors


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_workload(serve, workload):
    served = serve(workload.recipe, FAULTY)
    idle = min(workload.traffic.idle_connections, IDLE_CONNECTIONS)
    traffic = dataclasses.replace(workload.traffic, idle_connections=idle)
    served.work(traffic, 10 * traffic.connections)
    totals = served.totals()
    if workload.name == "node":
        assert totals["sends_held"] == 0, "generated code could make calls that Ferry misses"
    else:
        assert totals["sends_held"] > 0
