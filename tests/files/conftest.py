"""Runs each file scenario natively and on both engines, as root and not."""

import pytest
from support.driver import run_scenario
from support.fixtures import setup, user  # noqa: F401


@pytest.fixture
def scenario(ferry, setup, user):  # noqa: F811
    """Runs a scenario, and checks that each of the counters rose."""

    def run(name, counters=("opens_saved",), **launch):
        outcome = run_scenario(ferry, "file-scenarios", name, setup, user=user, **launch)
        outcome.expect_files_counted(*counters)
        return outcome

    return run
