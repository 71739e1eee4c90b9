"""The three compilers that are compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import paths
from bench.cluster.compilers import NATIVE as CLANG
from bench.interrupts import cache
from bench.interrupts.programs import OWN
from bench.tools import output_of


@dataclass(frozen=True)
class Compiler:
    name: str
    words: Sequence[str]
    # The part of the driver that starts its interrupts.
    way: str
    # When these change, it must compile again, or link again.
    plugins: Sequence[Path] = ()
    archives: Sequence[Path] = ()


NATIVE = Compiler("native", CLANG, "timer_way")
FERRY = Compiler(
    "ferry",
    [str(paths.FERRY), "cc", "--interrupts"],
    "ferry_way",
    [paths.PLUGIN],
    [paths.BUILD / "lib/libferry-interrupt.a"],
)


def block_counter() -> Compiler:
    """Builds its plugin first."""
    source = OWN / "block_counter.cpp"

    def make(path: Path) -> None:
        flags = output_of("llvm-config-19", "--cxxflags").split()
        output_of("clang++-19", *flags, "-shared", "-fPIC", str(source), "-o", str(path))

    plugin = cache.made(cache.FOLDER / "block-counter.so", [source], make)
    return Compiler("counter", [*CLANG, f"-fpass-plugin={plugin}"], "counter_way", [plugin])
