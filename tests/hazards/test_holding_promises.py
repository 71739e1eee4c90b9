"""What is held, and by when it has left."""

import pytest
from support.driver import EAGER, FAULTY, NATIVE


@pytest.mark.parametrize("target", ["pipe", "file"])
def test_output_leaves_before_an_outside_effect(hazard, target):
    hazard(f"write_to_{target}")


def test_order_holds_across_threads(hazard):
    hazard("order_across_threads")


def test_output_leaves_while_the_program_computes(hazard):
    hazard("computing").expect_counted("late_flushes")


@pytest.mark.parametrize("scenario", ["unix_socket", "outgoing_connection"])
def test_only_replies_are_held(hazard, setup, scenario):
    outcome = hazard(scenario, holds=False)
    if setup.engine:
        assert outcome.total("sends_held") > 0
        assert outcome.growth("sends_held") == [0]


@pytest.mark.parametrize(
    "ending",
    [
        "exit",
        "bare_exit",
        "last_thread_exit",
        "exec",
        "failed_exec",
        "abort",
        "segfault",
        "stack_overflow",
        "thread_stack_overflow",
        "default_sigterm",
    ],
)
def test_ending_flushes(hazard, ending):
    hazard(ending)


@pytest.mark.parametrize("setup", [NATIVE, *EAGER, *FAULTY], ids=str)
def test_stream_cut_at_exit_never_looks_like_eof(hazard, setup):
    outcome = hazard("exit_with_full_buffer")
    if setup.fault_seed:
        outcome.expect_counted("short_flushes")


@pytest.mark.parametrize(
    "scenario",
    [
        "cork_until_uncork",
        "cork_until_nodelay",
        "cork_until_timer",
        "cork_until_close",
        "plain_send_before_msg_more",
        "msg_more_until_plain_send",
        "msg_more_until_timer",
    ],
)
def test_corked_output_leaves_when_the_kernel_would_send_it(hazard, scenario):
    hazard(scenario)


@pytest.mark.parametrize("case", ["then_truncate", "then_reuse_number", "offsets", "refusals"])
def test_sendfile_takes_its_bytes_at_the_call(hazard, case):
    outcome = hazard(f"sendfile_{case}")
    # A refused call may make Ferry leave the socket alone.
    if case != "refusals":
        outcome.expect_counted("sendfiles_fused")
