"""Runs each hazard natively and on each engine, as root and not."""

import pytest
from support.driver import POLLED, POLLED_BORROWED, run_scenario
from support.fixtures import SETUPS, user  # noqa: F401


@pytest.fixture(params=[*SETUPS, POLLED, POLLED_BORROWED], ids=str)
def setup(request):
    return request.param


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
