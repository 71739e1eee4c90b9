"""Calls that block on a carrier end as they do in the kernel."""

import pytest
from support.driver import USUAL_DESCRIPTOR_LIMIT
from support.file_systems import NAMESPACES, needs_namespaces
from thread_support import borrowed, borrowed_on_each_engine, scenarios

SOCKET, POLL, SLEEP, FUTEX = (
    f"{kind}_carried" for kind in ("socket_waits", "polls", "sleeps", "futex_waits")
)
FAMILIES = {"receives": SOCKET, "sends": SOCKET, "polls": POLL, "sleeps": SLEEP, "futexes": FUTEX}
ENDINGS = {
    "is_woken": [],
    "times_out": [],
    "outlasts_its_carrier": ["home_for_stop"],
    "is_interrupted": ["home_for_signal"],
    "restarts_only_as_natively": ["home_for_signal"],
    "outlasts_blocked_and_ignored_signals": [],
    "is_cancelled": ["home_for_signal"],
}


@borrowed
@pytest.mark.parametrize(
    ("family", "ending"),
    [(f, ending) for f in FAMILIES for ending in ENDINGS if (f, ending) != ("sleeps", "is_woken")],
)
def test_each_call(scenario, family, ending):
    scenario(f"wait_{ending}", FAMILIES[family], *ENDINGS[ending], variables={"WAITS": family})


@borrowed
@scenarios(
    sleep_reports_what_is_left=SLEEP,
    select_reports_what_is_left=POLL,
    ppoll_reports_what_is_left=POLL,
    bad_times_are_refused="",
    times_that_have_passed="",
    huge_times_do_not_wrap="home_for_signal",
    many_sleeps_are_never_early=SLEEP,
    waits_outlast_a_stop=f"{SOCKET} {POLL}",
)
def test_times(scenario, name, counters):
    scenario(name, *counters)


@borrowed_on_each_engine
@scenarios(
    waitall_collects_pieces=SOCKET,
    waitall_is_cut_short=SOCKET,
    peek_leaves_the_bytes=SOCKET,
    low_water_mark_holds_a_receive=SOCKET,
    listener_passes_on_its_options=SOCKET,
    options_set_through_a_duplicate=SOCKET,
    receives_that_do_not_block="",
    bad_buffer_loses_nothing=SOCKET,
    stream_ends_during_a_receive=SOCKET,
    receive_stops_at_urgent_data=SOCKET,
    datagrams_keep_their_bounds=SOCKET,
    datagram_brings_its_sender_or_an_error=SOCKET,
    shutdown_ends_a_datagram_receive=SOCKET,
    negative_time_limit_does_not_block="home_for_wait",
    descriptor_arrives_during_a_receive="home_for_wait",
    readers_share_a_socket=f"{SOCKET} home_for_wait",
)
def test_receives(scenario, name, counters):
    scenario(name, *counters)


@borrowed_on_each_engine
@scenarios(
    large_send_reaches_a_slow_peer=SOCKET,
    large_send_beside_a_receive=SOCKET,
    large_send_is_interrupted=f"{SOCKET} home_for_signal",
    large_send_times_out=SOCKET,
    large_send_is_reset=SOCKET,
    large_send_outlives_its_descriptor=SOCKET,
    unix_send_outlasts_its_time_limit=SOCKET,
    cut_send_leaves_its_error=SOCKET,
    sigpipe_goes_to_the_sender="",
    blocked_sigpipe_waits_for_the_sender="",
    sigpipe_ends_the_process="",
)
def test_sends(scenario, name, counters):
    scenario(name, *counters)


@borrowed
@scenarios(
    poll_fills_every_entry="",
    rare_events_end_a_poll=POLL,
    room_ends_a_poll=POLL,
    other_descriptors_end_a_poll=POLL,
    select_rewrites_its_sets=POLL,
    polls_that_do_not_block="",
    epoll_sees_a_later_registration=POLL,
    level_stays_and_edge_does_not=POLL,
    widest_carried_poll=POLL,
    wider_poll="home_for_wait",
    every_poller_of_a_socket_wakes=f"{POLL} home_for_wait",
    poll_with_a_mask_takes_its_signal="",
)
def test_polls(scenario, name, counters):
    scenario(name, *counters)


@borrowed
@needs_namespaces
def test_event_that_a_poll_uses_up(scenario):
    scenario("change_of_mounts_ends_a_poll", "home_for_wait", outside=NAMESPACES)


@borrowed
@scenarios(
    long_send_outlives_its_descriptor=f"{SOCKET} home_for_wait",
    timed_receive_outlives_its_carrier_and_descriptor=f"{SOCKET} home_for_stop",
)
def test_close_after_the_call_has_gone_home(scenario, name, counters):
    scenario(name, *counters)


@borrowed_on_each_engine
@scenarios(
    receive_outlives_close=SOCKET,
    receive_outlives_dup2=SOCKET,
    poll_outlives_close=POLL,
    socket_closes_after_a_wait=f"{SOCKET} {POLL}",
    number_is_reused=f"{SOCKET} {POLL}",
    all_descriptors_are_closed=SOCKET,
    every_descriptor_can_be_had=f"{SOCKET} home_for_stop",
)
def test_descriptors(scenario, name, counters):
    scenario(name, *counters, outside=USUAL_DESCRIPTOR_LIMIT)


@borrowed
@scenarios(
    wake_counts_its_waiters=f"{FUTEX} futex_wakes_saved",
    wake_chooses_by_bits=f"{FUTEX} futex_wakes_saved",
    requeue_moves_waiters=f"{FUTEX} home_for_stop",
    wake_op_reaches_waiters=f"{FUTEX} home_for_stop",
    wake_finds_waiters_that_a_signal_sent_home=f"{FUTEX} home_for_signal",
    bad_futex_calls_are_refused="",
    wake_races_with_time_outs=FUTEX,
)
def test_futexes(scenario, name, counters):
    scenario(name, *counters)


@borrowed
@scenarios(
    mutex_excludes=f"{FUTEX} futex_wakes_saved",
    priority_inheriting_mutex_excludes=f"{SLEEP} home_for_call",
    shared_mutex_excludes_another_process=f"{SLEEP} home_for_call",
    robust_mutex_reports_a_dead_owner=SLEEP,
    rwlock_excludes=FUTEX,
    barrier_holds_everyone=FUTEX,
    condition_loses_no_wake_up=f"{FUTEX} futex_wakes_saved",
    semaphores_pass_a_turn=f"{FUTEX} futex_wakes_saved",
    future_gets_its_value="",
    yield_loop_finishes=SLEEP,
    spin_loop_finishes=SLEEP,
)
def test_locks(scenario, name, counters):
    scenario(name, *counters)
