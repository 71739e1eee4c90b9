"""Builds a package, profiles it, builds it again with the profile, and compares the two."""

import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench import debian_source, paths
from bench.cluster import compilers
from bench.cluster.packages import PACKAGES, Package
from bench.commands import Command, pinned, run, wait_for_cpu_seconds
from bench.errors import BenchError
from bench.profiler.recorded import ferry_profile
from bench.timing import Comparison, compare
from bench.tools import failure_of, output_of

_SOURCES = paths.BUILD / "bench/cluster"


@dataclass(frozen=True)
class Result:
    uses: dict[str, Comparison]
    native_make_seconds: float
    clustered_make_seconds: float
    tests: str


class Tree:
    """A copy of a package's source, for one compiler."""

    def __init__(self, package: Package, source: Path, folder: Path, compiler: Sequence[str]):
        self.package = package
        self.folder = shutil.copytree(source, folder, symlinks=True)
        self.log = folder.with_suffix(".log")
        if package.needs_one_word_compiler:
            compiler = compilers.as_script(compiler, folder.with_suffix(".sh"))
        # The `make` that started the benchmark must not pass its options on.
        self.environment = {"PATH": os.environ["PATH"], "CC": " ".join(compiler)}
        for name in ("CPPFLAGS", "CFLAGS", "LDFLAGS"):
            flags = output_of("dpkg-buildflags", "--get", name, folder=folder)
            self.environment[name] = " ".join([flags, *package.more_flags])
        self.step(package.configure)

    def start(self, script: str) -> subprocess.Popen[bytes]:
        with self.log.open("wb") as log:
            return subprocess.Popen(
                ["sh", "-c", script],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def finish(self, process: subprocess.Popen[bytes]) -> float:
        seconds = wait_for_cpu_seconds(process)
        if process.returncode != 0:
            raise failure_of(f"a step in {self.folder}", self.output())
        return seconds

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def step(self, script: str) -> None:
        self.finish(self.start(script))

    def test(self) -> str:
        self.step(self.package.test)
        counts = Counter(re.findall(r"^(PASS|SKIP|XFAIL): ", self.output(), flags=re.MULTILINE))
        return ", ".join(f"{n} {kind.lower()}" for kind, n in sorted(counts.items())) or "pass"

    def command(self, use: str, input_file: Path) -> Command:
        arguments = self.package.uses[use].split()
        words = [str(input_file) if word == "INPUT" else word for word in arguments]
        folders = ":".join(str(self.folder / each) for each in self.package.library_folders)
        return Command(
            [str(self.folder / self.package.program), *words], {"LD_LIBRARY_PATH": folders}
        )


def _make_seconds(native: Tree, clustered: Tree) -> tuple[float, float]:
    """CPU time. The two share a core at once, so that a change in its speed hits both."""
    with (
        pinned(),
        native.start(native.package.make) as first,
        clustered.start(clustered.package.make) as second,
    ):
        return native.finish(first), clustered.finish(second)


def measure(name: str, scratch: Path, seconds: float) -> Result:
    package, source = PACKAGES[name], debian_source.cached(name, _SOURCES)
    input_file, profile = scratch / "input", scratch / "profile"
    if package.make_input:
        package.make_input(input_file)

    # A tree of its own, so that both timed builds start from the same state.
    profiled = Tree(package, source, scratch / "profiled", compilers.NATIVE)
    profiled.step(package.make)
    # One profile serves every use.
    training = profiled.command(next(iter(package.uses)), input_file)
    run(replace(training, words=[*ferry_profile(profile), *training.words]))

    native = Tree(package, source, scratch / "native", compilers.NATIVE)
    clustered = Tree(package, source, scratch / "clustered", compilers.clustering(profile))
    make_seconds = _make_seconds(native, clustered)

    uses = {
        use: compare(native.command(use, input_file), clustered.command(use, input_file), seconds)
        for use in package.uses
    }
    tests, clustered_tests = native.test(), clustered.test()
    if tests != clustered_tests:
        raise BenchError(f"{name}'s tests give {tests}, but {clustered_tests} when clustered")
    return Result(uses, *make_seconds, tests)
