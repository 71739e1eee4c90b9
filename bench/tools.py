"""Runs other programs to their end."""

import subprocess
from pathlib import Path

from bench.errors import BenchError


def failure_of(what: str, output: str) -> BenchError:
    return BenchError(f"{what} failed:\n{output[-2000:]}")


def output_of(*command: str, folder: Path | None = None) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise failure_of(" ".join(command), done.stdout + done.stderr)
    return done.stdout.strip()
