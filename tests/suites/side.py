"""The ways to run a test: natively, and under Ferry with each of its settings."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from . import counters

COMMAND = "bin/ferry"
LIBRARY = "lib/libferry-preload.so"
ENGINES = ("direct", "ring", "polled")
THREADS = "threads"
SIDES = (*ENGINES, "default", THREADS)
STEPPED_ASIDE = re.compile(r"(?:not accelerated|threads stay at home), because .*")


@dataclass(frozen=True)
class Evidence:
    """What Ferry did in one batch."""

    counts: dict[str, int] = field(default_factory=dict)
    obstacles: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Side:
    name: str
    ferry: Path | None = None
    settings: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.name

    def variables(self, records: Path) -> list[str]:
        """For a program that something else starts."""
        if not self.ferry:
            return []
        return [*self.settings, *record_in(records), f"LD_PRELOAD={self.ferry / LIBRARY}"]

    def launcher(self, records: Path) -> list[str]:
        """The words that go in front of a command."""
        if not self.ferry:
            return []
        return ["env", *self.settings, *record_in(records), str(self.ferry / COMMAND), "run", "--"]

    def was_tried(self, evidence: Evidence) -> bool:
        """A start is not enough, since Ferry may have stepped aside just after it."""
        sign = "carriers_started" if self.name.startswith(THREADS) else "calls"
        return sign in evidence.counts and not evidence.obstacles


NATIVE = Side("native")


def side_named(name: str, ferry: Path, carriers: int) -> Side:
    if name in ENGINES:
        return Side(name, ferry, (f"FERRY_ENGINE={name}", "FERRY_TEST_EAGER=1"))
    if name == THREADS:
        settings = ("FERRY_THREADS=1", f"FERRY_CARRIERS={carriers}", "FERRY_TEST_BORROW=1")
        return Side(f"{name}-{carriers}", ferry, settings)
    return Side(name, ferry)


def copy_ferry(build: Path, folder: Path) -> Path:
    """A copy is within reach of tests that change user, and survives a rebuild."""
    for part in (COMMAND, LIBRARY):
        (folder / part).parent.mkdir(parents=True)
        shutil.copy(build / part, folder / part)
    return folder


def record_in(records: Path) -> list[str]:
    return [f"FERRY_LOG={records / 'log'}", f"FERRY_TEST_COUNTERS={records / 'counters'}"]


def create_records(records: Path) -> None:
    records.mkdir()
    (records / "log").touch()
    counters.create(records / "counters")
    for file in records.iterdir():
        file.chmod(0o666)  # for tests that change user


def read_records(records: Path) -> Evidence:
    obstacles = STEPPED_ASIDE.findall((records / "log").read_text(errors="replace"))
    return Evidence(counters.read(records / "counters"), sorted(set(obstacles)))
