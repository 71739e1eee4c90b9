"""Batching segments. Natively the same scenarios show that the two functions do nothing."""

import subprocess

import pytest
from api_support import each, run
from support.driver import BORROWED, DEFAULT, EAGER, NATIVE, POLLED


@pytest.fixture(params=[NATIVE, DEFAULT[0], EAGER[1], POLLED, BORROWED[0]], ids=str)
def setup(request):
    return request.param


@pytest.fixture
def segment(ferry, setup):
    def run_recorded(name, **launch):
        outcome = run(ferry, f"segment_{name}", setup, **launch)
        outcome.expect_counted("calls_recorded")
        return outcome

    return run_recorded


def expect_counts(outcome, recorded, merged):
    if outcome.setup.engine:
        counts = outcome.total("calls_recorded"), outcome.total("calls_merged")
        assert counts == (recorded, merged)


@each("kind", "file append pipe accepted outgoing unix")
def test_small_writes_become_one(segment, kind):
    expect_counts(segment(f"to_{kind}"), recorded=101, merged=99)


@each("kind", "accepted outgoing unix")
def test_every_way_to_send_keeps_its_place(segment, setup, kind):
    outcome = segment(f"sends_to_{kind}")
    assert not setup.engine or outcome.total("calls_recorded") == 6


@pytest.mark.parametrize(("name", "recorded"), [("datagrams", 4), ("eventfd", 3)])
def test_messages_stay_apart(segment, name, recorded):
    expect_counts(segment(name), recorded, merged=0)


@each("name", "offsets order_across_descriptors number_changes_kind nesting by_esca")
def test_order(segment, name):
    segment(name)


@each("name", "table_full_of_calls table_full_of_bytes needed_results sendfile_sees_earlier_write")
def test_runs_before_the_flush(segment, name):
    segment(name)


@each(
    "name",
    "first_error bad_descriptor bad_pointer broken_pipe send_without_sigpipe reset_before_close "
    "file_size_limit failed_exec_keeps_error",
)
def test_errors(segment, name):
    segment(name)


@each("kind", "pipe accepted outgoing unix")
@each("trouble", "absent_reader slow_reader signals")
def test_no_byte_is_lost(segment, trouble, kind):
    segment(f"{trouble}_{kind}")


def test_descriptors_of_unknown_room_push_back(ferry, setup):
    expect_counts(run(ferry, "segment_absent_reader_of_messages", setup), recorded=0, merged=0)


def test_copies_of_a_descriptor_share_its_room(segment):
    segment("absent_reader_of_two_descriptors")


@each(
    "name",
    "belongs_to_its_thread other_thread_close other_thread_dup2 other_thread_close_range "
    "threads_share_a_pipe threads_share_a_log other_thread_fork "
    "number_reused_during_close replies_among_forks",
)
def test_threads(segment, name):
    segment(name)


@each("name", "fork spawn ferry_leaves")
def test_recorded_calls_run_once(segment, name):
    segment(name)


@each(
    "name",
    "thread_exit exit bare_exit exec abort fault own_signal fatal_signal exit_tells_of_error",
)
def test_ending_without_a_flush(segment, name):
    segment(name)


@pytest.mark.parametrize("setup", DEFAULT[:1], ids=str)
@each("name", "thread_exit_waits_for_room signal_does_not_wait_for_ever")
def test_ending_when_another_writer_has_taken_the_room(segment, name):
    segment(name)


def test_off_and_on_inside_a_segment(ferry, segment, setup):
    def switch(state):
        def visit(pid):
            if setup.engine:
                subprocess.run([ferry.command, state, str(pid)], check=True)

        return visit

    segment("off_and_on", visits=[switch("off"), switch("on")])
