"""What the harness needs from a suite."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .side import Side

PASS, FAIL, SKIP, TIMEOUT = "pass", "fail", "skip", "timeout"
UNREPORTED = "unreported"  # its batch crashed or hung first


class SuiteError(Exception):
    """The suite could not be run at all."""


@dataclass(frozen=True)
class Batch:
    """One run of some tests."""

    tests: list[str]
    side: Side
    scratch: Path  # empty, and removed afterwards
    output: Path
    log: Path  # Ferry's


class Suite(Protocol):
    name: str
    batch_size: int
    jobs_per_core: int

    def __init__(self, folder: Path) -> None: ...

    def tests(self) -> list[str]: ...

    def prepare(self, tests: list[str]) -> dict[str, str]:
        """Returns those that cannot be run, each with the reason."""

    def run(self, batch: Batch) -> dict[str, list[str]]:
        """Returns an outcome for each variant of each test that was reported."""
