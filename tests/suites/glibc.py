"""glibc's pthread tests, built against the installed glibc by glibc.mk."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import session
from .side import THREADS
from .suite import FAIL, PASS, SKIP, TIMEOUT, Batch, Suite, SuiteError

ARCHIVES = Path("/usr/src/glibc")
RULES = Path(__file__).resolve().with_name("glibc.mk")
PARTS = [
    "elf/tst-execstack*",
    "elf/tst-unwind-main.c",
    "include",
    "malloc/tst-interpose*",
    "nptl",
    "posix/tst-vfork*",
    "support",
    "sysdeps/generic",
    "sysdeps/nptl",
    "sysdeps/pthread",
    "sysdeps/unix/sysv/linux/tst-*",
    "sysdeps/x86/*.h",
    "sysdeps/x86_64/*.h",
    "test-skeleton.c",
]
UNSUPPORTED_STATUS = 77
LIMIT_S = 900  # most tests have a shorter one of their own
SLOWDOWN = 3  # allowed for a trip to a carrier after every call
# glibc's makefiles expect this library in a build tree.
MALLOC_DEBUG = re.compile(r"\S*/(libc_malloc_debug\.so)")


@dataclass(frozen=True)
class Recipe:
    is_static: bool
    variables: list[str]
    arguments: list[str]


class Glibc(Suite):
    name = "glibc"
    sides = (THREADS,)
    jobs_per_core = 3

    def __init__(self, folder: Path) -> None:
        archive = max(ARCHIVES.glob("glibc-*.tar.xz"), default=None)
        if not archive:
            raise SuiteError("Debian's glibc-source is not installed")
        self.source = folder / "source"
        self.programs = folder / "bin"
        self.build_log = folder / "build.log"
        self.unpack(archive)
        self.recipes = self.read_recipes()

    def unpack(self, archive: Path) -> None:
        # The makefiles include these two, which would need a configured tree.
        blanks = [self.source / "Makeconfig", self.source / "Rules"]
        if all(blank.exists() for blank in blanks):
            return
        self.source.mkdir(parents=True, exist_ok=True)
        top = archive.name.removesuffix(".tar.xz")
        options = ["--strip-components=1", "--no-same-owner", "--wildcards"]
        members = [f"{top}/{part}" for part in PARTS]
        subprocess.run(["tar", "xf", archive, *options, *members], cwd=self.source, check=True)
        for blank in blanks:
            blank.touch()

    def make(self) -> list[str]:
        """Without the flags and variables of a make that started the harness."""
        folder = self.source / "nptl"
        return ["env", "-u", "MAKEFLAGS", "make", "-s", "-C", str(folder), "-f", str(RULES)]

    def read_recipes(self) -> dict[str, Recipe]:
        recipes = {}
        for line in subprocess.check_output([*self.make(), "describe"], text=True).splitlines():
            test, static, variables, arguments = line.split("|")
            variables = MALLOC_DEBUG.sub(r"LD_PRELOAD=\1.0", variables)
            recipes[test] = Recipe(bool(static), shlex.split(variables), shlex.split(arguments))
        return recipes

    def tests(self) -> list[str]:
        return sorted(self.recipes)

    def prepare(self, tests: list[str]) -> dict[str, str]:
        static = [test for test in tests if self.recipes[test].is_static]
        goals = {f"{test}.built": test for test in tests if test not in static}
        jobs = os.environ.get("JOBS", len(os.sched_getaffinity(0)))
        with self.build_log.open("w") as log:
            command = ["env", "LC_ALL=C", *self.make(), "--keep-going", f"--jobs={jobs}"]
            subprocess.run([*command, "describe", *goals], stdout=subprocess.DEVNULL, stderr=log)
        unbuilt = re.findall(r"Target '(\S+)' not remade", self.build_log.read_text())
        return dict.fromkeys(static, "static, so Ferry runs it natively") | {
            goals[goal]: f"does not build outside glibc's tree: see {self.build_log}"
            for goal in unbuilt
        }

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        recipe = self.recipes[test]
        # Some tests read this as an example of a file.
        shutil.copy(self.source / "nptl/Makefile", batch.scratch)
        command = [
            f"TMPDIR={batch.scratch}",
            f"TIMEOUTFACTOR={SLOWDOWN}",
            *recipe.variables,
            *batch.launcher,
            str(self.programs / test),
            *recipe.arguments,
        ]
        status = session.run(["env", *command], batch.scratch, batch.output, LIMIT_S)
        outcomes = {0: PASS, UNSUPPORTED_STATUS: SKIP, None: TIMEOUT}
        return {test: [outcomes.get(status, FAIL)]}
