"""What the command lines of the benchmarks and of the soak share."""

import argparse
import fnmatch
import json
import math
import resource
import signal
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NoReturn

from bench import paths
from bench.errors import BenchError


def matching_names(patterns: str, known: Collection[str]) -> list[str]:
    names = []
    for pattern in patterns.split(","):
        if not (matches := fnmatch.filter(known, pattern)):
            raise argparse.ArgumentTypeError(f"no workload is called {pattern}; see --list")
        names += matches
    return names


def duration(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a duration")
    return float(text)


def count_of(things: str, text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text} is not a number of {things}")
    return int(text)


def connection_count(text: str) -> int:
    return count_of("connections", text)


def require_built(target: str, *programs: Path) -> None:
    for program in (paths.FERRY, paths.PRELOAD_LIBRARY, *programs):
        if not program.exists():
            raise BenchError(f"{program} is missing; `make {target}` builds it")


def prepare_to_run() -> None:
    require_built("bench", paths.LOAD, paths.ECHO_SERVER)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))


def write_json(results: object, folder: Path) -> None:
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n")
    print(f"Wrote {folder / 'results.json'}", file=sys.stderr)


def run_main(name: str, main: Callable[[], int]) -> NoReturn:
    # The servers have sessions of their own, so only unwinding stops them.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(main())
    except (BenchError, OSError) as error:
        sys.exit(f"{name}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
