"""The command line of the benchmark of compiler interrupts."""

import argparse
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from bench.command_line import count_of, matching_names, require_built, run_main
from bench.errors import BenchError
from bench.host import host_line
from bench.interrupts import cache, chart, checks, compilers, overhead, sweep
from bench.interrupts.builds import Build
from bench.interrupts.overhead import TARGET
from bench.interrupts.programs import KERNELS, PROGRAMS
from bench.markdown import markdown_table

TABLES = ["main", "sweep", "threads"]
THREADS = 32
LEGEND = (
    "Overheads and Control (native again) are CPU time over that of clang-19 -O3 in the same turn,"
    " on one core: median (quartiles). Intervals are in cycles of the time-stamp counter. The mean"
    " is CPU time over firings; p99 includes library calls, system calls, waits and preemption."
)

# The native one and Ferry's.
Builds = Mapping[str, tuple[Build, Build]]


def table_names(text: str) -> list[str]:
    if unknown := set(text.split(",")) - set(TABLES):
        raise argparse.ArgumentTypeError(f"no table is called {min(unknown)}")
    return text.split(",")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "bench.interrupts", description="Measure `ferry cc --interrupts`."
    )
    add = parser.add_argument
    only = partial(matching_names, known=PROGRAMS)
    add("--only", type=only, default=list(PROGRAMS), metavar="NAME,...")
    add("--tables", type=table_names, default=TABLES, metavar=",".join(TABLES))
    pairs = partial(count_of, "pairs")
    add("--pairs", type=pairs, default=9, help="a third as many in the sweep (default 9)")
    add("--plot", type=Path, default=cache.FOLDER / "intervals.png", metavar="FILE")
    add("--check", action="store_true", help="run the programs' own tests, and time nothing")
    add("--list", action="store_true", help="print the names of the programs")
    return parser.parse_args()


def print_checks(builds: Builds) -> None:
    rows = [checks.check(*pair, TARGET) for pair in builds.values()]
    print(markdown_table(["Program", "Beside the same output", "Result", "Firings"], rows))


def print_overheads(builds: Builds, pairs: int, threads: int) -> dict[str, overhead.Result]:
    results = {name: overhead.measure(*pair, pairs, threads) for name, pair in builds.items()}
    who = f"{threads} threads" if threads > 1 else "one thread"
    print(f"\nAt {TARGET:,} cycles, {who}:\n\n{overhead.table(results)}", flush=True)
    return results


def print_sweep(builds: Builds, pairs: int) -> None:
    compiler = compilers.block_counter()
    counters = {name: Build(name, compiler) for name in builds}
    results = [sweep.measure(*pair, counters[name], pairs) for name, pair in builds.items()]
    print(f"\nOver the programs, with the median mean interval:\n\n{sweep.table(results)}")


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print("\n".join(PROGRAMS))
        return 0
    require_built("bench-interrupts", *compilers.FERRY.plugins, *compilers.FERRY.archives)
    builds = {
        name: (Build(name, compilers.NATIVE), Build(name, compilers.FERRY))
        for name in PROGRAMS
        if name in arguments.only
    }
    if arguments.check:
        print_checks(builds)
        return 0
    print(f"{host_line()}.\n{LEGEND}", flush=True)
    measured: list[tuple[str, overhead.Result]] = []
    if "main" in arguments.tables:
        results = print_overheads(builds, arguments.pairs, 1)
        chart.draw(results, host_line(), arguments.plot)
        print(f"Wrote {arguments.plot}", file=sys.stderr)
        measured += results.items()
    if "sweep" in arguments.tables:
        print_sweep(builds, arguments.pairs)
    kernels = {name: pair for name, pair in builds.items() if name in KERNELS}
    if "threads" in arguments.tables and kernels:
        measured += print_overheads(kernels, arguments.pairs, THREADS).items()
    if missed := sorted({name for name, each in measured if not each.fired_about_as_asked}):
        raise BenchError(f"the mean interval is off by a factor of two in {', '.join(missed)}")
    return 0


if __name__ == "__main__":
    run_main("bench.interrupts", main)
