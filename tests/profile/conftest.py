import pytest
from profile_support import Profiler


@pytest.fixture
def profiler(ferry, tmp_path):
    return Profiler(ferry.command, tmp_path)
