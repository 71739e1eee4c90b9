"""Debian's binary packages as files. None is installed on the host."""

import re
from pathlib import Path

from bench.paths import BUILD
from bench.tools import output_of

FOLDER = BUILD / "guest"
DOWNLOADS = FOLDER / "debs"
# The host has only Apache's programs, without its unit and its settings.
APACHE = ("apache2", "apache2-bin", "apache2-data", "apache2-utils")


def download(*packages: str) -> None:
    """apt leaves a file alone that is already the current version."""
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    output_of("apt-get", "download", *packages, folder=DOWNLOADS)


def newest(package: str, folder: Path = DOWNLOADS) -> str:
    return str(max(folder.glob(f"{package}_*.deb"), key=lambda path: path.stat().st_mtime))


def first_dependency(package: str) -> str:
    return str(re.findall(r"Depends: (\S+)", output_of("apt-cache", "depends", package))[0])
