"""The command line of the clustering compiler's benchmark."""

import argparse
import sys
import tempfile
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from bench import paths
from bench.cluster import micro, real
from bench.cluster.packages import PACKAGES
from bench.command_line import duration, matching_names, require_built, run_main
from bench.host import host_line
from bench.markdown import markdown_table
from bench.table import with_quartiles
from bench.timing import Comparison

NAMES = [*micro.CASES, *PACKAGES]
# Real programs run longer, and differ less.
REAL_SECONDS_FACTOR = 2
LEGEND = (
    "Time, CPU and Control (native again) are over native's in the same turn: median (quartiles)."
)


def times_table(heading: str, comparisons: Iterable[tuple[str, Comparison]]) -> str:
    rows = [
        [
            name,
            f"{1000 * each.native_seconds:.1f}",
            f"{1000 * each.other_seconds:.1f}",
            f"{1 / each.wall_ratio['median']:.2f}",
            with_quartiles(each.wall_ratio, ".3f"),
            f"{each.cpu_ratio['median']:.3f}",
            with_quartiles(each.control_ratio, ".3f"),
            str(each.wall_ratio["count"]),
        ]
        for name, each in comparisons
    ]
    figures = ["Native ms", "Clustered ms", "Speed-up", "Time", "CPU", "Control", "Turns"]
    return markdown_table([heading, *figures], rows)


def builds_table(results: Mapping[str, real.Result]) -> str:
    rows = [
        [
            name,
            f"{each.native_make_seconds:.2f}",
            f"{each.clustered_make_seconds:.2f}",
            f"{each.clustered_make_seconds / each.native_make_seconds - 1:+.1%}",
            each.tests,
        ]
        for name, each in results.items()
    ]
    headings = ["CPU of make", "Native s", "Clustered s", "Added", "Own tests, both builds"]
    return markdown_table(headings, rows)


def measure_package(name: str, seconds: float) -> real.Result:
    print(f"Building and measuring {name}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
        return real.measure(name, Path(scratch), seconds * REAL_SECONDS_FACTOR)


def main() -> int:
    parser = argparse.ArgumentParser("bench.cluster", description="Measure `ferry cc --cluster`.")
    add = parser.add_argument
    add("--only", type=partial(matching_names, known=NAMES), default=NAMES, metavar="NAME,...")
    add("--seconds", type=duration, default=4, help="for a loop, twice for a program (default 4)")
    add("--list", action="store_true", help="print the names of the loops and programs")
    arguments = parser.parse_args()
    if arguments.list:
        print("\n".join(NAMES))
        return 0
    require_built("bench-cluster", paths.PLUGIN)
    print(f"{host_line()}.\n{LEGEND}\n")
    if loops := [name for name in micro.CASES if name in arguments.only]:
        with tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
            table = times_table("Loop", micro.measure(loops, Path(scratch), arguments.seconds))
        print(f"{table}\n", flush=True)
    if packages := [name for name in PACKAGES if name in arguments.only]:
        results = {name: measure_package(name, arguments.seconds) for name in packages}
        uses = [
            (f"{name}: {use}", each)
            for name, result in results.items()
            for use, each in result.uses.items()
        ]
        print(f"{times_table('Program', uses)}\n\n{builds_table(results)}")
    return 0


if __name__ == "__main__":
    run_main("bench.cluster", main)
