"""The two compilers that are compared."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from bench.paths import FERRY

NATIVE = ["clang-19"]


def clustering(profile: Path | None = None) -> list[str]:
    return [str(FERRY), "cc", f"--cluster={profile}" if profile else "--cluster"]


def as_script(compiler: Sequence[str], script: Path) -> list[str]:
    script.write_text(f'#!/bin/sh\nexec {shlex.join(compiler)} "$@"\n')
    script.chmod(0o755)
    return [str(script)]
