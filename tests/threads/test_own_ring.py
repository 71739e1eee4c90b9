"""A program's own io_uring stops Ferry only if it is used for more than files."""

import pytest
from thread_support import borrowed

pytestmark = borrowed


def test_ring_for_files_leaves_threads_borrowed(scenario):
    scenario("own_ring_writes_a_file", "sleeps_carried")


@pytest.mark.parametrize("use", ["sends", "writes", "writes_to_a_reused_number"])
def test_ring_for_a_socket_keeps_the_order(scenario, setup, use):
    outcome = scenario(f"own_ring_{use}", "sleeps_carried", may_stop=True)
    if setup.engine:
        assert outcome.stats[-1]["processes"][0]["reason"] == "own_ring"
