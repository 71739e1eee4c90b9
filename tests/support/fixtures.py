"""Fixtures that run a scenario natively and on both engines, as root and not."""

import pytest
from support.driver import EAGER, NATIVE


@pytest.fixture(params=[NATIVE, *EAGER], ids=str)
def setup(request):
    return request.param


@pytest.fixture(params=["root", "nobody"])
def user(request):
    return request.param
