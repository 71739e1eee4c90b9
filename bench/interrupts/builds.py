"""Compiles a program file by file, and links it with the driver."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import debian_source, paths
from bench.interrupts import cache, inputs
from bench.interrupts.compilers import NATIVE, Compiler
from bench.interrupts.programs import OWN, PROGRAMS, Program
from bench.tools import output_of


def _prepared_source(program: Program) -> Path:
    if not program.package:
        return OWN
    source = debian_source.cached(program.package, cache.FOLDER / "sources")
    if program.prepare and not (source / "prepared").exists():
        # The `make` that started the benchmark must not pass its options on.
        output_of("env", "-u", "MAKEFLAGS", "sh", "-c", program.prepare, folder=source)
        (source / "prepared").touch()
    return source


def _compiled(
    compiler: Compiler, source: Path, target: Path, flags: Sequence[str], folder: Path
) -> Path:
    headers = source.parent.glob("*.h") if source.is_relative_to(OWN) else ()
    options = ["-O3", "-w", *flags]
    record = cache.recorded(target.with_suffix(".options"), " ".join(options))
    words = [*compiler.words, *options, "-c", str(source), "-o"]
    return cache.made(
        target,
        [source, record, *headers, *compiler.plugins],
        lambda path: output_of(*words, str(path), folder=folder),
    )


def _driver_objects(compiler: Compiler) -> list[Path]:
    flags = ["-D_GNU_SOURCE", f"-I{paths.BUILD / 'include'}"]
    return [
        _compiled(NATIVE, OWN / f"driver/{name}.c", cache.FOLDER / f"driver/{name}.o", flags, OWN)
        for name in ("driver", compiler.way)
    ]


class Build:
    """One program from one compiler."""

    def __init__(self, name: str, compiler: Compiler):
        print(f"Building {name} ({compiler.name})", file=sys.stderr)
        self.name, self.compiler, self.program = name, compiler, PROGRAMS[name]
        self.source = _prepared_source(self.program)
        self.folder = cache.FOLDER / compiler.name / name
        self.executable = self.link(name, self.program.main)

    def _sources(self, patterns: str) -> list[Path]:
        found: set[Path] = set()
        for pattern in patterns.split():
            files = set((OWN if pattern[0] == "@" else self.source).glob(pattern.lstrip("!@")))
            found = found - files if pattern[0] == "!" else found | files
        return sorted(found)

    def _objects(self, main: str) -> list[Path]:
        flags = self.program.flags.split()
        objects = []
        for source in self._sources(self.program.library) + self._sources(main):
            within = source.relative_to(OWN if source.is_relative_to(OWN) else self.source)
            target = self.folder / within.with_suffix(".o")
            objects.append(_compiled(self.compiler, source, target, flags, self.source))
        return objects

    def link(self, name: str, main: str) -> Path:
        objects = self._objects(main) + _driver_objects(self.compiler)
        words = [*self.compiler.words, *map(str, objects), "-Wl,--wrap=pthread_create", "-lm"]
        return cache.made(
            self.folder / "bin" / name,
            [*objects, *self.compiler.archives],
            lambda path: output_of(*words, "-o", str(path)),
        )

    def text_bytes(self) -> int:
        """Of the program's own objects: the driver and the runtime are the same for all."""
        sizes = output_of("size", "-A", *map(str, self._objects(self.program.main)))
        return sum(map(int, re.findall(r"^\.text\S*\s+(\d+)", sizes, flags=re.MULTILINE)))

    def workload(self, threads: int = 1) -> list[str]:
        def expanded(word: str) -> str:
            if word in inputs.MAKERS:
                return str(inputs.path_of(word))
            if (OWN / "workloads" / word).exists():
                return str(OWN / "workloads" / word)
            return str(threads) if word == "THREADS" else word

        return [str(self.executable), *map(expanded, self.program.arguments.split())]
