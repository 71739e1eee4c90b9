"""Runs the tests that suit one kind of sanitized build. Other arguments go to pytest."""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
SELECTIONS = tomllib.loads((HERE / "selections.toml").read_text())
# Scenarios catch their own faults, and start threads after a fork.
OPTIONS = "handle_segv=0:handle_sigbus=0:die_after_fork=0:atexit_sleep_ms=0:print_stacktrace=1"


def environment(kind: str, build: Path, reports: Path) -> dict[str, str]:
    """Reports go to files, since a test may ignore a process's output or expect it to die."""
    options = f"{OPTIONS}:log_path={reports}/report"
    variables = {f"{name}SAN_OPTIONS": options for name in ("A", "UB", "T")}
    # The leak checker cannot work under strace, or after a fork among threads.
    variables["ASAN_OPTIONS"] += ":detect_leaks=0"
    variables["TSAN_OPTIONS"] += f":report_thread_leaks=0:suppressions={HERE}/harmless_races.txt"
    if sanitizers := SELECTIONS[kind].get("programs"):
        # For the programs that tests build with `ferry cc`.
        variables["CCC_OVERRIDE_OPTIONS"] = (
            f"# +-fsanitize={sanitizers} +-fsanitize-ignorelist={HERE}/clustered.txt"
        )
    return {**os.environ, **variables, "SANITIZE": kind, "SANITIZED_BUILD": str(build)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=SELECTIONS)
    parser.add_argument("build", type=Path, help="the folder that has FERRY_SANITIZE=KIND")
    parser.add_argument("-k", help="narrows the selection, as in pytest")
    arguments, others = parser.parse_known_args()
    selection = SELECTIONS[arguments.kind]
    model = SELECTIONS[selection.get("like", arguments.kind)]
    left_out = {*model.get("left_out", []), *selection.get("left_out", [])}
    terms = [f"not ({words})" for words in sorted(left_out)]
    terms += [f"(proofs.py or {arguments.k})"] if arguments.k else []
    paths = [HERE / "proofs.py", *(HERE.parent / path for path in model["tests"])]
    pytest = [sys.executable, "-m", "pytest", "--timeout=600"]

    with tempfile.TemporaryDirectory(prefix="ferry-") as folder:
        reports = Path(folder)
        reports.chmod(0o777)
        status = subprocess.call(
            [*pytest, *paths, "-k", " and ".join(terms), *others],
            env=environment(arguments.kind, arguments.build.resolve(), reports),
        )
        for report in sorted(reports.iterdir()):
            print(report.read_text(errors="replace"))
            status = 1
    return status


sys.exit(main())
