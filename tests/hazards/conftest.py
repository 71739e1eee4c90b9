"""Runs each hazard natively and on both engines, as root and not."""

import pytest
from support.driver import run_scenario
from support.fixtures import setup, user  # noqa: F401


@pytest.fixture
def hazard(ferry, setup, user):  # noqa: F811
    """Runs a scenario, and checks that output was held and by the right engine."""

    def run(name, *, program="hazard-scenarios", holds=True, engine=setup.engine, **launch):
        outcome = run_scenario(ferry, program, name, setup, user=user, **launch)
        if holds:
            outcome.expect_counted("sends_held")
        outcome.expect_engine(engine)
        return outcome

    return run
