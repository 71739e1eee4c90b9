"""The `ferry` command."""

import json
import subprocess
from typing import Any

from bench.paths import FERRY


def ferry_run(*options: str) -> list[str]:
    """The words that go in front of a command."""
    return [str(FERRY), "run", *options, "--"]


def ferry_stat(pid: int) -> Any:
    return json.loads(subprocess.check_output([str(FERRY), "stat", "--json", str(pid)]))
