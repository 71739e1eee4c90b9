"""Runs each hazard natively and on both engines, as root and not."""

import pytest
from support.driver import EAGER, NATIVE, run_scenario


@pytest.fixture(params=[NATIVE, *EAGER], ids=str)
def setup(request):
    return request.param


@pytest.fixture(params=["root", "nobody"])
def user(request):
    return request.param


@pytest.fixture
def hazard(ferry, setup, user):
    """Runs a scenario, and checks that output was held and by the right engine."""

    def run(name, *, program="hazard-scenarios", holds=True, engine=setup.engine, **launch):
        outcome = run_scenario(ferry, program, name, setup, user=user, **launch)
        if holds:
            outcome.expect_counted("sends_held")
        outcome.expect_engine(engine)
        return outcome

    return run
