import pytest
from report_support import Reporter


@pytest.fixture
def report(ferry, tmp_path):
    return Reporter(ferry.command, tmp_path)
