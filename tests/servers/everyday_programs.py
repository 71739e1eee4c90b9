"""Programs that are not servers. Each prints the same in every run, and "finished" last."""

import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"

COMMANDS = {
    "bash": ["bash", str(PROGRAMS / "shell.sh")],
    "python3": [sys.executable, str(PROGRAMS / "interpreter.py")],
    "gcc": ["bash", str(PROGRAMS / "compile.sh")],
    "git": ["bash", str(PROGRAMS / "history.sh")],
}


def run_in_empty_folder(command):
    """The exit status, output and error output."""
    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    return done.returncode, done.stdout, done.stderr
