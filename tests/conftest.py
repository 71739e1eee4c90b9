"""Fixtures that every suite uses."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from bench.content import temporary_site

BUILD = Path(os.environ.get("BUILD", Path(__file__).parent.parent / "build")).resolve()
# A sanitized build has only the files that differ, and they take the place of the plain ones.
BUILDS = [BUILD, *map(Path, filter(None, [os.environ.get("SANITIZED_BUILD")]))]


class Ferry:
    """A copy of the build that any user may run."""

    def __init__(self, root):
        self.root = root
        self.command = str(root / "bin/ferry")
        self.library = str(root / "lib/libferry-preload.so")

    def program(self, name):
        return str(self.root / "tests/bin" / name)

    def run(self, *options):
        """The words that go in front of a command."""
        return [self.command, "run", *options, "--"]

    def stat(self, pid):
        return json.loads(subprocess.check_output([self.command, "stat", "--json", str(pid)]))


@pytest.fixture(scope="session")
def ferry():
    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        root = Path(folder)
        root.chmod(0o755)
        for build in BUILDS:
            for part in ("bin", "include", "lib", "share", "tests/bin", "examples/bin"):
                if (build / part).exists():
                    shutil.copytree(build / part, root / part, dirs_exist_ok=True)
        yield Ferry(root)


@pytest.fixture
def open_folder():
    """A temporary folder that servers can use after they drop their privileges."""
    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.fixture(scope="session")
def site():
    with temporary_site() as folder:
        yield folder
