"""Streams. These run with default settings too, where history decides what is held."""

import pytest
from support.driver import BORROWED, DEFAULT, EAGER, FAULTY, NATIVE, POLLED, POLLED_FAULTY

WAITERS = ["poll", "select", "epoll", "edge_epoll"]
STREAMS_UNDER_PRESSURE = [
    "slow_reader_blocking",
    "slow_reader_nonblocking",
    "buffer_overwritten",
    "sending_thread_exits",
    "empty_sends_when_full",
    "shutdown_when_full",
    *(f"stalled_peer_{waiter}" for waiter in WAITERS),
]


@pytest.fixture(params=[NATIVE, *EAGER, *DEFAULT, BORROWED[0], POLLED], ids=str)
def setup(request):
    return request.param


@pytest.mark.parametrize("scenario", STREAMS_UNDER_PRESSURE)
def test_stream_is_exact_under_back_pressure(hazard, scenario):
    hazard(scenario)


@pytest.mark.parametrize("setup", [*FAULTY, POLLED_FAULTY], ids=str)
@pytest.mark.parametrize("scenario", [*STREAMS_UNDER_PRESSURE, "plain_service"])
def test_failed_and_short_flushes_lose_nothing(hazard, scenario):
    hazard(scenario).expect_counted("short_flushes")


def test_starting_a_child_does_not_reset_a_peer_with_a_tiny_window(hazard):
    hazard("child_when_full_for_tiny_window")


def test_waiting_input_is_seen_by_every_call(hazard):
    hazard("waiting_input")


@pytest.mark.parametrize("trigger", ["level", "edge"])
def test_data_and_fin_arrive_together(hazard, trigger):
    hazard(f"data_and_fin_{trigger}")


@pytest.mark.parametrize("call", ["receive", "send", "so_error", "copy", *WAITERS])
def test_reset_met_by_a_flush_is_reported(hazard, setup, call):
    outcome = hazard(f"reset_reported_by_{call}")
    if setup.eager:
        outcome.expect_counted("deferred_errors")


@pytest.mark.parametrize("news", ["failed_receive", "so_error", "poll_error", "epoll_error"])
def test_send_fails_once_the_program_knows_of_a_reset(hazard, news):
    hazard(f"send_after_{news}")


@pytest.mark.parametrize("disposition", ["caught", "suppressed", "fatal"])
def test_sigpipe_comes_with_the_failing_call(hazard, disposition):
    hazard(f"sigpipe_{disposition}")


def test_plain_text_stays_plain_when_kernel_tls_starts(hazard):
    hazard("kernel_tls")


def test_thousands_of_clients_are_all_answered(hazard):
    hazard("thousands_of_clients")


def test_ping_stays_quick_during_floods(hazard):
    hazard("ping_during_floods")


@pytest.mark.parametrize("sigsegv", ["default", "blocked", "ignored", "handled"])
def test_bad_pointer_gives_efault(hazard, sigsegv):
    hazard(f"bad_pointer_sigsegv_{sigsegv}")
