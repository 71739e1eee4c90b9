"""The command line of `make conformance`."""

import argparse
import fnmatch
import os
import signal
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from bench.errors import BenchError
from bench.paths import BUILD

from . import report, session
from .cpython import CPython
from .glibc import Glibc
from .libuv import Libuv
from .lighttpd import Lighttpd
from .mariadb import MariaDB
from .memcached import Memcached
from .redis import Redis
from .runner import Result, Runner
from .side import NATIVE, SIDES, Side, copy_ferry, side_named
from .stress_ng import StressNg
from .suite import FOLDER, PASS, Suite, SuiteError, matching
from .verdict import Comparison, Verdict

SUITES: dict[str, type[Suite]] = {
    each.name: each
    for each in (Lighttpd, Libuv, StressNg, CPython, Memcached, Redis, Glibc, MariaDB)
}
KNOWN = tomllib.loads(Path(__file__).with_name("known_differences.toml").read_text())
MEMORY = "/dev/shm"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="make conformance ARGS=",
        description="Compares other projects' test suites natively and under Ferry.",
    )
    add = parser.add_argument
    add("selection", nargs="*", metavar="SUITE[:GLOB,...]", help=f"of {', '.join(SUITES)}")
    add("--side", action="append", choices=SIDES, help="may be repeated; default: the suite's own")
    add("--carriers", type=int, default=2, metavar="N", help="of threads; default: %(default)s")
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
    for attempt in range(1, times + 1):
        doubtful = [test for test, each in comparisons.items() if not each.agrees()]
        batches = [([test], side) for test in doubtful for side in (NATIVE, ferry)]
        for ([test], side), results in zip(batches, runner.run_all(batches, attempt), strict=True):
            runs = comparisons[test].ferry if side.ferry else comparisons[test].native
            runs.append(results[test])


def compare(
    runner: Runner, native: dict[str, Result], side: str, ferry: Side, arguments: argparse.Namespace
) -> bool:
    reused = {
        test: result
        for test, result in (runner.recorded(ferry) if arguments.resume else {}).items()
        if test in native and Comparison([native[test]], [result]).verdict() == Verdict.SAME
    }
    results = complete(runner, list(native), ferry, reused)
    report.print_calls(results.values())
    tables = KNOWN.get(runner.suite.name, {})
    known = matching(list(native), tables.get("all", {}) | tables.get(side, {}))
    aside = matching(list(native), tables.get("aside", {}))
    comparisons = {
        test: Comparison([native[test]], [results[test]], test in aside) for test in native
    }
    unexplained = {test: each for test, each in comparisons.items() if test not in known}
    retry(runner, unexplained, ferry, arguments.retries)
    report.print_verdicts(comparisons, aside | known)
    return all(each.agrees() for each in unexplained.values())


def check(choice: str, scratch: Path, ferry: Path, arguments: argparse.Namespace) -> bool:
    name, _, globs = choice.partition(":")
    print(name)
    folder = FOLDER / name
    folder.mkdir(parents=True, exist_ok=True)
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
    report.print_failing(native)
    if not any(PASS in result.outcomes for result in native.values()):
        raise SuiteError("no test passes natively, so a comparison would show nothing")
    agreed = True
    for each in [] if arguments.native_only else arguments.side or suite.sides:
        side = side_named(each, ferry, arguments.carriers)
        agreed &= compare(runner, native, each, side, arguments)
    return agreed


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.umask(0o022)  # for tests that change user
    try:
        if refusal := session.refusal():
            raise SuiteError(refusal)
        # Not in /tmp, which the sandbox replaces.
        parent = "/var/tmp" if os.statvfs(MEMORY).f_flag & os.ST_NOEXEC else MEMORY
        with tempfile.TemporaryDirectory(prefix="ferry-", dir=parent) as name:
            scratch = Path(name)
            scratch.chmod(0o755)
            ferry = copy_ferry(BUILD, scratch / "ferry")
            choices = arguments.selection or SUITES
            passed = [check(choice, scratch, ferry, arguments) for choice in choices]
    except (SuiteError, BenchError, OSError) as error:
        print(f"conformance: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
