"""Fixtures that run a scenario natively, on both engines and on carriers, as root and not."""

import pytest
from support.driver import BORROWED, EAGER, NATIVE


@pytest.fixture(params=[NATIVE, *EAGER, BORROWED[-1]], ids=str)
def setup(request):
    return request.param


@pytest.fixture(params=["root", "nobody"])
def user(request):
    return request.param
