"""With the ring, and only with it, replies to several clients share a crossing."""

import pytest

from bench.workloads import BY_NAME


@pytest.mark.parametrize("name", ["redis-get", "nginx-small"])
def test_replies_share_a_crossing(serve, engine, name):
    served = serve(BY_NAME[name].recipe)
    served.work(BY_NAME[name].traffic, 20000)
    totals = served.totals()
    if engine == "ring":
        assert totals["sends_batched"] > totals["ring_entries"] > 0
    else:
        assert totals["sends_batched"] == totals["ring_entries"] == 0
