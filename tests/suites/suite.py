"""What the harness needs from a suite, and what suites have in common."""

import fnmatch
import re
import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from bench import debian_source
from bench.paths import BUILD

from .side import SIDES, Side

FOLDER = BUILD / "conformance"
PASS, FAIL, SKIP, TIMEOUT = "pass", "fail", "skip", "timeout"
UNREPORTED = "unreported"  # its batch crashed or hung first
TAP_LINE = re.compile(r"^(not )?ok (\d+)(.*)", re.MULTILINE)


class SuiteError(Exception):
    """The suite could not be run at all."""


@dataclass(frozen=True)
class Batch:
    """One run of some tests."""

    tests: list[str]
    side: Side
    scratch: Path  # empty, and removed afterwards
    output: Path
    records: Path  # Ferry's log and counters

    @property
    def launcher(self) -> list[str]:
        return self.side.launcher(self.records)

    def printed(self) -> str:
        return self.output.read_text(errors="replace")

    def wrap(self, program: str, path: Path, prelude: str = "") -> None:
        """Makes `path` start the program on this side, so that only it runs under Ferry."""
        path.write_text(
            f'#!/bin/sh\n{prelude}\nexec {shlex.join([*self.launcher, program])} "$@"\n'
        )
        path.chmod(0o755)


class Suite(ABC):
    name: str
    batch_size = 1
    jobs_per_core = 2
    sides: tuple[str, ...] = SIDES
    uncounted: tuple[str, ...] = ()  # how many checks these make varies, natively too

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @abstractmethod
    def tests(self) -> list[str]: ...

    def prepare(self, tests: list[str]) -> dict[str, str]:
        """Returns those that cannot be run, each with the reason."""
        return {}

    @abstractmethod
    def run(self, batch: Batch) -> dict[str, list[str]]:
        """Returns an outcome for each variant or check of each test that was reported."""


def source_of(package: str) -> Path:
    return debian_source.cached(package, FOLDER / "sources")


def matching(tests: list[str], reasons: dict[str, str]) -> dict[str, str]:
    """From a reason for each glob to one for each test."""
    return {test: why for glob, why in reasons.items() for test in fnmatch.filter(tests, glob)}


def ending(status: int | None) -> list[str]:
    """An outcome for a script that ended badly, which its checks may not show."""
    return [] if status == 0 else [TIMEOUT if status is None else f"{FAIL} (status {status})"]


def tap_outcomes(text: str) -> list[str]:
    """Reads the Test Anything Protocol."""
    outcomes = [
        SKIP if re.search("# (skip|todo)", rest, re.I) else f"{FAIL} ({number})" if failed else PASS
        for failed, number, rest in TAP_LINE.findall(text)
    ]
    return outcomes or [SKIP if re.search(r"^1\.\.0", text, re.MULTILINE) else UNREPORTED]
