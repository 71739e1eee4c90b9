"""Tells a difference from a flaky test."""

import enum
from dataclasses import dataclass

from .runner import Result
from .suite import SKIP, UNREPORTED


class Verdict(enum.Enum):
    SAME = "the same"
    RETRIED = "the same after retries"
    UNCARRIED = "without carriers"
    DIFFERENT = "different"


@dataclass
class Comparison:
    """Every run of one test, on each side."""

    native: list[Result]
    ferry: list[Result]

    def verdict(self) -> Verdict:
        native = [run.outcomes for run in self.native if UNREPORTED not in run.outcomes]
        matches = [run for run in self.ferry if run.outcomes in native]
        # A test that is steady natively must also agree more often than not.
        steady = all(outcomes == native[0] for outcomes in native)
        if not matches or (steady and 2 * len(matches) <= len(self.ferry)):
            return Verdict.DIFFERENT
        if not any(run.carried or set(run.outcomes) == {SKIP} for run in matches):
            return Verdict.UNCARRIED
        return Verdict.SAME if len(self.ferry) == 1 else Verdict.RETRIED
