"""Real servers on the polled engine, with every byte checked."""

import pytest
from served import FAULTY

from bench.soak.cases import FERRY_OPTIONS
from bench.workloads import BY_NAME

pytestmark = pytest.mark.parametrize("engine", ["polled"])


@pytest.mark.parametrize("variables", [(), FAULTY], ids=["plain", "faulty"])
@pytest.mark.parametrize(
    "name", ["nginx-small", "nginx-proxy", "lighttpd-20k", "apache-worker", "redis-get"]
)
def test_replies_are_posted(serve, name, variables):
    workload = BY_NAME[name]
    served = serve(workload.recipe, variables, FERRY_OPTIONS if workload.is_threaded else ())
    served.work(workload.traffic, 5000)
    assert served.totals()["sends_posted"] > 0
