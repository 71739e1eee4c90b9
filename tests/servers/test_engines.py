"""How replies reach the kernel: in a row, through the ring, or by the shortest call."""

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


def test_joined_replies_leave_in_a_row_while_requests_queue(serve):
    served = serve(BY_NAME["nginx-small"].recipe)
    served.work(BY_NAME["nginx-small"].traffic, 20000)
    assert served.totals()["sends_grouped"] > 0


def test_a_proxy_takes_the_shortcut_on_both_sides(serve):
    requests = 2000
    served = serve(BY_NAME["nginx-proxy"].recipe)
    served.work(BY_NAME["nginx-proxy"].traffic, requests)
    totals = served.totals()
    assert totals["calls_shortened"] + totals["sends_held"] >= 2 * requests
    assert totals["calls_shortened"] >= requests
