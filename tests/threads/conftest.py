"""Runs a scenario of threads, and proves from Ferry's counters that it took the fast path."""

import pytest
from support.driver import run_scenario
from thread_support import CROWD_SIZE, await_rise

ATTEMPTS = 3


@pytest.fixture
def scenario(ferry, setup):
    def run(name, *counters, may_stop=False, **launch):
        # On a busy machine the watchdog may send a thread home just before its one wait. So a
        # missing count is tried again, but a wrong result never is.
        for attempts_left in reversed(range(ATTEMPTS)):
            outcome = run_scenario(ferry, "thread-scenarios", name, setup, **launch)
            # A thread whose wake-up is lost still gets its result, once idle carriers end.
            if setup.engine and not may_stop and "home_for_stop" not in counters:
                assert outcome.total("home_for_stop") == 0, outcome.summary()
            try:
                for counter in ("thread_switches", *counters):
                    outcome.expect_counted(counter)
                break
            except AssertionError:
                if not attempts_left:
                    raise
        return outcome

    return run


@pytest.fixture
def await_carrying(ferry, setup):
    """A visit that lasts until carriers are running the threads of a crowd."""

    def visit(pid):
        if setup.engine:
            await_rise(ferry, pid, "socket_waits_carried", by=10 * CROWD_SIZE)

    return visit


@pytest.fixture
def crowd(scenario, await_carrying):
    """Runs a scenario of crowd.h. Its first visit is taken care of."""

    def run(name, *counters, visits=(), **launch):
        return scenario(name, *counters, visits=[await_carrying, *visits], **launch)

    return run
