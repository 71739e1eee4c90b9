"""Fetches a Debian package's source, without root and without changing the system's apt."""

import re
import sys
import tempfile
from pathlib import Path

from bench.errors import BenchError
from bench.tools import output_of


def _debian_source_lists() -> set[Path]:
    entries = output_of("apt-get", "indextargets", "--format=$(SOURCESENTRY)", "Origin: Debian")
    if not entries:
        raise BenchError("apt knows no archive of Debian's; try `apt-get update`")
    return {Path(entry.rpartition(":")[0]) for entry in entries.splitlines()}


def fetch(package: str, destination: Path) -> None:
    with tempfile.TemporaryDirectory(dir=destination.parent) as name:
        folder = Path(name)
        for part in ("parts", "lists/partial", "cache", "source"):
            (folder / part).mkdir(parents=True)
        for path in _debian_source_lists():
            text = re.sub(r"^(Types:\s*)?deb(?=\s)", r"\1deb-src", path.read_text(), flags=re.M)
            (folder / "parts" / path.name).write_text(text)
        apt = [
            "apt-get",
            "-qq",
            "-oDir::Etc::SourceList=/dev/null",
            f"-oDir::Etc::SourceParts={folder}/parts",
            f"-oDir::State::Lists={folder}/lists",
            f"-oDir::Cache={folder}/cache",
        ]
        output_of(*apt, "update")
        output_of(*apt, "source", package, folder=folder / "source")
        next(filter(Path.is_dir, (folder / "source").iterdir())).rename(destination)


def cached(package: str, cache: Path) -> Path:
    if not (cache / package).exists():
        print(f"Fetching {package} into {cache}", file=sys.stderr)
        cache.mkdir(parents=True, exist_ok=True)
        fetch(package, cache / package)
    return cache / package
