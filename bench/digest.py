"""A file's digest, without reading its holes: a disk image has gigabytes of them."""

import errno
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path


def _extents(descriptor: int) -> Iterator[tuple[int, int]]:
    end = 0
    while True:
        try:
            start = os.lseek(descriptor, end, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        end = os.lseek(descriptor, start, os.SEEK_HOLE)
        yield start, end


def digest_of(path: Path) -> bytes:
    digest = hashlib.sha256(f"{path.stat().st_size}:".encode())
    with path.open("rb") as file:
        for start, end in _extents(file.fileno()):
            digest.update(f"{start}-{end}:".encode())
            digest.update(os.pread(file.fileno(), end - start, start))
    return digest.digest()
