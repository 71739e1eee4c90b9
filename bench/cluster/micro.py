"""Small loops of calls, from programs/cluster, at -O2 with and without the pass."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import paths
from bench.cluster import compilers
from bench.commands import Command
from bench.cores import LOAD_CORE
from bench.timing import Comparison, compare
from bench.tools import output_of

KIB = 1024
MIB = KIB * KIB


@dataclass(frozen=True)
class Case:
    loop: str
    sink: str
    rounds: int
    input_bytes: int = 0


CASES = {
    "copy-1k-files": Case("copy-4k", "files", 500, KIB),
    "copy-16k-files": Case("copy-4k", "files", 500, 16 * KIB),
    "copy-256k-files": Case("copy-4k", "files", 100, 256 * KIB),
    "copy-4m-files": Case("copy-4k", "files", 8, 4 * MIB),
    "copy-64m-file": Case("copy-4k", "files", 1, 64 * MIB),
    "records-file": Case("records", "file", 20_000),
    "records-tcp": Case("records", "tcp", 10_000),
    "records-pipe": Case("records", "pipe", 20_000),
    "records-call-file": Case("records-call", "file", 20_000),
    "records-call-tcp": Case("records-call", "tcp", 10_000),
    "records-call-pipe": Case("records-call", "pipe", 20_000),
    "seek-read": Case("seek-read", "file", 100_000, 4 * MIB),
    "small-reads": Case("small-reads", "file", 2, 4 * MIB),
    # Nothing can be merged in these.
    "unmerged-udp": Case("records", "udp", 5_000),
    "unmerged-udp-call": Case("records-call", "udp", 5_000),
    "unmerged-copy-64k": Case("copy-64k", "files", 16, 4 * MIB),
    "unmerged-copy-pipe": Case("copy-4k", "pipe", 8, 4 * MIB),
}


def _build(compiler: Sequence[str], program: Path) -> Path:
    sources = map(str, sorted((paths.PROGRAMS / "cluster").glob("*.c")))
    output_of(*compiler, "-O2", "-D_GNU_SOURCE", *sources, "-o", str(program))
    return program


def measure(
    names: Sequence[str], scratch: Path, seconds: float
) -> Iterator[tuple[str, Comparison]]:
    native = _build(compilers.NATIVE, scratch / "native")
    clustered = _build(compilers.clustering(), scratch / "clustered")
    source = scratch / "input"
    for name in names:
        case = CASES[name]
        source.write_bytes(random.Random(0).randbytes(case.input_bytes))
        words = [case.loop, case.sink, str(case.rounds), str(source), str(LOAD_CORE)]
        commands = Command([str(native), *words]), Command([str(clustered), *words])
        yield name, compare(*commands, seconds)
