"""Tells a difference from a flaky test."""

import enum
from dataclasses import dataclass

from .runner import Result
from .suite import SKIP, UNREPORTED


class Verdict(enum.Enum):
    SAME = "the same"
    RETRIED = "the same after retries"
    UNTRIED = "the same, but Ferry stepped aside"
    DIFFERENT = "different"


@dataclass
class Comparison:
    """Every run of one test, on each side."""

    native: list[Result]
    ferry: list[Result]
    may_step_aside: bool = False

    def verdict(self) -> Verdict:
        native = [run.outcomes for run in self.native if UNREPORTED not in run.outcomes]
        matches = [run for run in self.ferry if run.outcomes in native]
        # A test that is steady natively must also agree more often than not.
        steady = all(outcomes == native[0] for outcomes in native)
        if not matches or (steady and 2 * len(matches) <= len(self.ferry)):
            return Verdict.DIFFERENT
        if not any(run.tried or set(run.outcomes) == {SKIP} for run in matches):
            return Verdict.UNTRIED
        return (
            Verdict.SAME if self.ferry[0].outcomes == self.native[0].outcomes else Verdict.RETRIED
        )

    def agrees(self) -> bool:
        verdict = self.verdict()
        return self.may_step_aside if verdict == Verdict.UNTRIED else verdict != Verdict.DIFFERENT
