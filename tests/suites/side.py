"""The two ways to run a test: natively, or with every thread on a carrier."""

import shutil
from dataclasses import dataclass
from pathlib import Path

COMMAND = "bin/ferry"
LIBRARY = "lib/libferry-preload.so"
STEPPED_ASIDE = ("not accelerated", "threads stay at home")


@dataclass(frozen=True)
class Side:
    ferry: Path | None = None
    carriers: int = 0

    def __str__(self) -> str:
        return f"carriers-{self.carriers}" if self.ferry else "native"

    def launcher(self, log: Path) -> list[str]:
        """The words that go in front of a command."""
        if not self.ferry:
            return []
        options = ["--threads", "--carriers", str(self.carriers), "--log", str(log)]
        return ["env", "FERRY_TEST_BORROW=1", str(self.ferry / COMMAND), "run", *options, "--"]

    def variables(self, log: Path) -> list[str]:
        """The same, for a program that something else starts."""
        if not self.ferry:
            return []
        return [
            "FERRY_TEST_BORROW=1",
            "FERRY_THREADS=1",
            f"FERRY_CARRIERS={self.carriers}",
            f"FERRY_LOG={log}",
            f"LD_PRELOAD={self.ferry / LIBRARY}",
        ]


NATIVE = Side()


def copy_ferry(build: Path, folder: Path) -> Path:
    """A copy is within reach of tests that change user, and survives a rebuild."""
    for part in (COMMAND, LIBRARY):
        (folder / part).parent.mkdir(parents=True)
        shutil.copy(build / part, folder / part)
    return folder


def carriers_ran(log: Path) -> bool:
    """Their start is not enough, since Ferry may have stepped aside just after it."""
    text = log.read_text(errors="replace")
    return "carriers start" in text and not any(sign in text for sign in STEPPED_ASIDE)
