"""Files that are kept between runs, and made again only when what they come from is newer."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from bench import paths

FOLDER = paths.BUILD / "bench/interrupts"


def recorded(path: Path, text: str) -> Path:
    """A file that is as old as the last change to `text`."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def made(target: Path, inputs: Iterable[Path], make: Callable[[Path], object]) -> Path:
    """`make` writes to another name, so that an interrupted run leaves nothing half made."""
    if target.exists() and all(each.stat().st_mtime <= target.stat().st_mtime for each in inputs):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f"{os.getpid()}-{target.name}")
    start = time.time()
    make(unfinished)
    # An input may have changed meanwhile.
    os.utime(unfinished, (start, start))
    return unfinished.replace(target)
