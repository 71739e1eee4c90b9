"""Threads that a real load has put on carriers, with default settings too."""

import pytest
from support.driver import BORROWED, NATIVE, POLLED_BORROWED
from thread_support import BY_LOAD, await_end_of_carriers, scenarios, setups

pytestmark = setups(NATIVE, *BORROWED, *BY_LOAD, POLLED_BORROWED)


@scenarios(
    load_blocks_and_throws="sleeps_carried futex_waits_carried polls_carried",
    load_is_signalled="home_for_signal",
    load_goes_on_past_a_cancellation="home_for_signal",
    load_goes_on_past_a_computation="home_for_computing",
    load_goes_on_past_bursts_of_work="sleeps_carried",
    load_leaves_a_blocked_write_whole="",
    load_starts_children="home_for_call",
    one_thread_has_its_own_folder="home_for_stop",
    filter_reaches_every_task="home_for_stop",
    filter_makes_ferry_leave="home_for_stop",
)
def test_while_serving(crowd, name, counters):
    crowd(name, *counters)


def test_replies_of_several_threads_are_grouped_or_posted(crowd, setup):
    outcome = crowd("load_is_served")
    outcome.expect_engine(setup.engine)
    if setup.engine:
        counter = "sends_posted" if setup.engine == "polled" else "sends_grouped"
        assert outcome.total(counter) > 1000  # the warm-up alone has up to 300


def test_look_ups_are_shared(crowd):
    crowd("load_reads_a_file").expect_files_counted("opens_saved", "stats_saved")


@pytest.mark.parametrize("drop", ["sets_its_file_user", "sets_its_user", "drops_capabilities"])
def test_thread_without_privilege_stays_at_home(crowd, await_carrying, drop):
    counters = ["home_for_stop", "declined_identity"]
    crowd(f"one_thread_{drop}", *counters, user="root", visits=[await_carrying])


def test_filter_of_one_thread_holds(crowd):
    crowd("one_thread_installs_a_filter", "home_for_stop", user="root", visits=[lambda pid: None])


def test_carriers_come_back_without_root(crowd, await_carrying):
    # The broadcast's signals may send every thread home before the carriers stop.
    crowd("setuid_reaches_every_task", may_stop=True, user="root", visits=[await_carrying])


def test_inherited_filter_leaves_the_direct_engine(ferry, crowd):
    outside = [ferry.program("refuse"), "io_uring", "kill"]
    crowd("load_is_served", outside=outside).expect_engine("direct")


def test_idle_process_has_no_carriers_and_uses_no_cpu(crowd, await_carrying):
    crowd("load_pauses", "home_for_stop", visits=[await_end_of_carriers, await_carrying])
