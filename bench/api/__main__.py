"""The command line of the C API's benchmark."""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

from bench import paths
from bench.api import chart, table
from bench.api.experiments import EXPERIMENTS
from bench.api.method import Experiment, measure
from bench.command_line import duration, matching_names, require_built, run_main, write_json
from bench.cores import LOAD_CORE, SERVER_CORE
from bench.errors import BenchError
from bench.host import describe_host, host_line

RESULTS_VERSION = 1
NAMES = [each.name for each in EXPERIMENTS]


def points(text: str) -> list[int]:
    return [int(each) for each in text.split(",")]


def chosen_points(experiment: Experiment, arguments: argparse.Namespace) -> list[int]:
    return [each for each in experiment.points if not arguments.at or each in arguments.at]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench.api", description="Measure Ferry's C API.")
    add = parser.add_argument
    names = partial(matching_names, known=NAMES)
    add("--list", action="store_true", help="list the experiments")
    add("--only", type=names, action="extend", metavar="NAME,...", help="* is allowed")
    add("--at", type=points, metavar="N,...", help="only these rows of each table")
    add("--seconds", type=duration, default=1.25, help="for each row (default 1.25)")
    add("--output", type=Path, default=paths.BUILD / "bench/api", metavar="FOLDER")
    arguments = parser.parse_args()
    arguments.experiments = [
        each
        for each in EXPERIMENTS
        if each.name in (arguments.only or NAMES) and chosen_points(each, arguments)
    ]
    if not arguments.experiments:
        parser.error("no table has a row that --at names")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print("\n".join(f"{each.name:<20} {each.title}" for each in EXPERIMENTS))
        return 0
    require_built("bench-api", paths.API_PROBE)
    arguments.output.mkdir(parents=True, exist_ok=True)
    if SERVER_CORE == LOAD_CORE:
        print("There is no second core for system calls, so figures are poor.", file=sys.stderr)

    results: dict[str, Any] = {
        "version": RESULTS_VERSION,
        "host": describe_host(),
        "seconds": arguments.seconds,
        "experiments": {},
        "failures": {},
    }
    sections = [f"{host_line()}.\n"]
    print(sections[-1])
    for experiment in arguments.experiments:
        try:
            rows = [
                measure(experiment, point, arguments.seconds)
                for point in chosen_points(experiment, arguments)
            ]
        except BenchError as error:
            results["failures"][experiment.name] = str(error)
            print(f"{experiment.name} failed: {error}", file=sys.stderr)
            continue
        results["experiments"][experiment.name] = rows
        sections.append(table.section(experiment, rows))
        print(sections[-1], flush=True)
        chart.draw(experiment, rows, host_line(), arguments.output / f"{experiment.name}.png")
    (arguments.output / "results.md").write_text("\n".join(sections))
    write_json(results, arguments.output)
    return 1 if results["failures"] else 0


if __name__ == "__main__":
    run_main("bench.api", main)
