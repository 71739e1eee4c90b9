"""The command line of `make suites`."""

import argparse
import fnmatch
import os
import signal
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from . import network, report
from .cpython import CPython
from .glibc import Glibc
from .mariadb import MariaDB
from .runner import Result, Runner
from .side import NATIVE, Side, copy_ferry
from .suite import PASS, Suite, SuiteError
from .verdict import Comparison, Verdict

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("BUILD", HERE.parent.parent / "build")).resolve()
SUITES: dict[str, type[Suite]] = {each.name: each for each in (Glibc, CPython, MariaDB)}
KNOWN = tomllib.loads((HERE / "known_differences.toml").read_text())
MEMORY = "/dev/shm"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="make suites ARGS=",
        description="Compares other projects' test suites natively and on carriers.",
    )
    add = parser.add_argument
    add("selection", nargs="*", metavar="SUITE[:GLOB,...]", help=f"of {', '.join(SUITES)}")
    add("--carriers", type=int, default=2, metavar="N", help="default: %(default)s")
    add("--jobs", type=int, metavar="N", help="batches at once; default: a few for each core")
    add("--retries", type=int, default=3, metavar="N", help="of a test that differs, on each side")
    add("--native-only", action="store_true", help="only record the native results")
    add("--reuse-native", action="store_true", help="take native results from the build folder")
    add("--resume", action="store_true", help="also take Ferry's, where they were the same")
    add("--pause-while", type=Path, metavar="FILE", help="run nothing while FILE exists")
    arguments = parser.parse_args()
    for choice in arguments.selection:
        if choice.partition(":")[0] not in SUITES:
            parser.error(f"no such suite: {choice}")
    if arguments.carriers < 1 or (arguments.jobs is not None and arguments.jobs < 1):
        parser.error("--carriers and --jobs must be at least 1")
    return arguments


def select(tests: list[str], globs: str) -> list[str]:
    chosen: set[str] = set()
    for glob in (globs or "*").split(","):
        if not (matches := fnmatch.filter(tests, glob)):
            raise SuiteError(f"no test matches {glob}")
        chosen.update(matches)
    return sorted(chosen)


def complete(
    runner: Runner, tests: list[str], side: Side, reused: dict[str, Result]
) -> dict[str, Result]:
    """Runs the tests that have no result yet."""
    start = time.monotonic()
    fresh = runner.run([test for test in tests if test not in reused], side)
    results = {test: fresh.get(test) or reused[test] for test in tests}
    title = f"{side} ({time.monotonic() - start:.0f} s, {len(tests) - len(fresh)} reused)"
    report.print_counts(title, results.values())
    return results


def retry(runner: Runner, comparisons: dict[str, Comparison], ferry: Side, times: int) -> None:
    """Each test runs alone, so that it does not suffer for another in its batch."""
    batches = [([test], side) for test in comparisons for side in (NATIVE, ferry)]
    for attempt in range(1, times + 1):
        for ([test], side), results in zip(batches, runner.run_all(batches, attempt), strict=True):
            runs = comparisons[test].ferry if side.ferry else comparisons[test].native
            runs.append(results[test])


def check(choice: str, scratch: Path, ferry: Side, arguments: argparse.Namespace) -> bool:
    name, _, globs = choice.partition(":")
    print(name)
    folder = BUILD / "suites" / name
    suite = SUITES[name](folder)
    tests = select(suite.tests(), globs)
    left_out = suite.prepare(tests)
    report.print_left_out(left_out)
    if not (tests := [test for test in tests if test not in left_out]):
        raise SuiteError("no test is left to run")
    jobs = arguments.jobs or suite.jobs_per_core * len(os.sched_getaffinity(0))
    runner = Runner(suite, folder, scratch, jobs, arguments.pause_while)

    reused = runner.recorded(NATIVE) if arguments.reuse_native or arguments.resume else {}
    native = complete(runner, tests, NATIVE, reused)
    if not any(PASS in result.outcomes for result in native.values()):
        raise SuiteError("no test passes natively, so a comparison would show nothing")
    if arguments.native_only:
        return True
    reused = {
        test: result
        for test, result in (runner.recorded(ferry) if arguments.resume else {}).items()
        if test in native and Comparison([native[test]], [result]).verdict() == Verdict.SAME
    }
    carried = complete(runner, tests, ferry, reused)

    known = KNOWN[name]
    comparisons = {test: Comparison([native[test]], [carried[test]]) for test in tests}
    unexplained = {test: each for test, each in comparisons.items() if test not in known}
    doubtful = {k: v for k, v in unexplained.items() if v.verdict() != Verdict.SAME}
    retry(runner, doubtful, ferry, arguments.retries)
    report.print_verdicts(comparisons, known)
    return all(each.verdict() in (Verdict.SAME, Verdict.RETRIED) for each in unexplained.values())


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not network.keep_only_loopback():
        print("This host refuses a network namespace, so the suites use its own.", file=sys.stderr)
    try:
        # Memory may be mounted noexec, so Ferry's copy is elsewhere.
        with (
            tempfile.TemporaryDirectory(prefix="ferry-") as copy,
            tempfile.TemporaryDirectory(prefix="ferry-", dir=MEMORY) as scratch,
        ):
            for folder in (copy, scratch):
                Path(folder).chmod(0o755)
            ferry = Side(copy_ferry(BUILD, Path(copy)), arguments.carriers)
            choices = arguments.selection or SUITES
            passed = [check(choice, Path(scratch), ferry, arguments) for choice in choices]
    except (SuiteError, OSError) as error:
        print(f"suites: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
