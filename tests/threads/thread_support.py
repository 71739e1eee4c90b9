"""The ways to run a scenario of threads, and tables of scenarios."""

from pathlib import Path

import pytest
from support.driver import BORROWED, ENGINES, NATIVE, Setup

from bench.server import wait_until

PATIENCE_S = 20
CROWD_SIZE = 32  # as in crowd.h

EVERY_BORROWED = [Setup(engine, carriers=count) for engine in ENGINES for count in (1, 2)]
BY_LOAD = [Setup("direct", eager=False, carriers=2), Setup("ring", eager=False, carriers=1)]


def setups(*chosen):
    return pytest.mark.parametrize("setup", chosen, ids=str)


borrowed = setups(NATIVE, *BORROWED)
borrowed_on_each_engine = setups(NATIVE, *EVERY_BORROWED)


def scenarios(**counters_by_name):
    """Gives a test each `name`, with the `counters` that must rise, separated by spaces."""
    rows = [pytest.param(name, text.split(), id=name) for name, text in counters_by_name.items()]
    return pytest.mark.parametrize(("name", "counters"), rows)


def await_rise(ferry, pid, counter, by=1):
    goal = ferry.stat(pid)["totals"][counter] + by
    wait_until(lambda: ferry.stat(pid)["totals"][counter] >= goal, f"{counter} rises", PATIENCE_S)


def await_end_of_carriers(pid):
    most = 1 + CROWD_SIZE + 1  # the last is Ferry's helper
    tasks = Path(f"/proc/{pid}/task")
    wait_until(lambda: len(list(tasks.iterdir())) <= most, "the carriers have ended", PATIENCE_S)
