"""The harness must not pass a difference off as flakiness."""

import pytest

from .runner import Result
from .side import Evidence
from .verdict import Comparison, Verdict


def runs(history, tried):
    return [Result(run.split("+"), tried, "", Evidence()) for run in history.split()]


@pytest.mark.parametrize(
    ("native", "ferry", "tried", "verdict"),
    [
        ("pass", "pass", True, Verdict.SAME),
        ("pass", "pass", False, Verdict.UNTRIED),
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
def test_verdict(native, ferry, tried, verdict):
    assert Comparison(runs(native, False), runs(ferry, tried)).verdict() == verdict


@pytest.mark.parametrize(
    ("ferry", "may_step_aside", "agrees"),
    [("pass", False, False), ("pass", True, True), ("fail", True, False)],
)
def test_leave_to_step_aside_excuses_no_other_outcome(ferry, may_step_aside, agrees):
    assert Comparison(runs("pass", False), runs(ferry, False), may_step_aside).agrees() == agrees
