"""The harness must not pass a difference off as flakiness."""

import pytest

from .runner import Result
from .verdict import Comparison, Verdict


def runs(history, carried):
    return [Result(run.split("+"), carried, "") for run in history.split()]


@pytest.mark.parametrize(
    ("native", "ferry", "carried", "verdict"),
    [
        ("pass", "pass", True, Verdict.SAME),
        ("pass", "pass", False, Verdict.UNCARRIED),
        ("skip", "skip", False, Verdict.SAME),
        ("pass", "skip", True, Verdict.DIFFERENT),
        ("pass+pass", "pass", True, Verdict.DIFFERENT),
        ("unreported", "unreported", True, Verdict.DIFFERENT),
        ("pass pass pass pass", "fail pass pass pass", True, Verdict.RETRIED),
        ("pass pass pass pass", "fail pass fail pass", True, Verdict.DIFFERENT),
        ("pass fail fail pass", "fail fail fail pass", True, Verdict.RETRIED),
        ("pass fail pass pass", "timeout timeout timeout timeout", True, Verdict.DIFFERENT),
    ],
)
def test_verdict(native, ferry, carried, verdict):
    assert Comparison(runs(native, False), runs(ferry, carried)).verdict() == verdict
