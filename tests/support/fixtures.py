"""Fixtures that run a scenario natively, on both engines and on carriers, as root and not."""

import pytest
from support.driver import BORROWED, EAGER, NATIVE

SETUPS = [NATIVE, *EAGER, BORROWED[-1]]


@pytest.fixture(params=SETUPS, ids=str)
def setup(request):
    return request.param


@pytest.fixture(params=["root", "nobody"])
def user(request):
    return request.param
