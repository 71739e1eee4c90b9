"""Signals, privilege and limits."""

import pytest
from support.driver import EAGER, NATIVE


@pytest.mark.parametrize(
    "call", ["poll", "select", "epoll_wait", "ppoll", "pselect", "epoll_pwait"]
)
def test_sigterm_interrupts_a_wait(hazard, call):
    hazard(f"sigterm_in_{call}")


@pytest.mark.parametrize("scenario", ["no_spurious_eintr", "no_spurious_eintr_after_setuid"])
def test_nothing_else_interrupts_a_blocking_call(hazard, scenario):
    hazard(scenario)


def test_sigterm_from_a_thread_is_fatal_before_kill_returns(hazard):
    hazard("sigterm_from_own_thread")


@pytest.mark.parametrize("target", ["socket", "socket_and_file"])
def test_handler_writes_while_the_program_sends(hazard, target):
    hazard(f"handler_writes_to_{target}")


@pytest.mark.parametrize("user", ["root"])
@pytest.mark.parametrize("scenario", ["setuid", "bare_setuid"])
def test_no_task_keeps_root(hazard, scenario):
    hazard(scenario)


@pytest.mark.parametrize("place", ["outside", "inside"])
@pytest.mark.parametrize("answer", ["EPERM", "ENOSYS", "kill"])
def test_inherited_filter_leaves_the_direct_engine(ferry, hazard, answer, place):
    wrapper = [ferry.program("refuse"), "io_uring", answer]
    hazard("plain_service", engine="direct", **{place: wrapper})


@pytest.mark.parametrize("scope", ["this_thread", "all_threads"])
def test_still_served_under_a_strict_filter_of_its_own(hazard, scope):
    hazard(f"sandbox_{scope}")


@pytest.mark.parametrize("call", ["accept", "poll"])
def test_call_that_began_before_a_filter_ends_as_natively(hazard, call):
    hazard(f"sandbox_during_{call}")


def test_sigsys_agrees_with_its_context(hazard):
    hazard("trapped_call_is_emulated")


def test_many_event_loops_with_little_locked_memory(hazard):
    hazard("many_event_loops", outside=["prlimit", "--memlock=65536"])


# Carriers outlast the load by a moment. tests/threads looks at the time after that.
@pytest.mark.parametrize("setup", [NATIVE, *EAGER], ids=str)
def test_idle_server_uses_no_cpu_and_no_iowait(hazard):
    hazard("idle")
