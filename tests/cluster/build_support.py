"""Building small programs, and seeing which calls they make."""

import re
from pathlib import Path

from cli.cli_support import call

HERE = Path(__file__).resolve().parent


def succeed(*words, **variables):
    result = call(*words, variables={"MAKEFLAGS": "", **variables})
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def merged_files(program):
    """Runs it, and names the files that a vector or the kernel's copy has written to."""
    succeed("strace", "-y", "-o", "calls", "-e", "writev,copy_file_range", program)
    return set(re.findall(r".*/(\w+)>.* = [1-9]", Path("calls").read_text()))
