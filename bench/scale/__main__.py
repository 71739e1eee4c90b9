"""The command line of `make bench-scale`."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from bench import paired, paths
from bench.command_line import duration, matching_names, prepare_to_run, run_main, write_json
from bench.content import MIXED_FILES, temporary_site
from bench.host import describe_host
from bench.markdown import markdown_table
from bench.scale.dimensions import DIMENSIONS, FILES, Dimension
from bench.sides import FERRY, NATIVE
from bench.table import cpu_gain, with_quartiles

NAMES = [each.name for each in DIMENSIONS]
HEADINGS = ["", "Size", "Native µs", "Ferry µs", "Gain", "Ferry's growth over native's"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scale", description="Measure at ten times the usual size.")
    add = parser.add_argument
    names = partial(matching_names, known=NAMES)
    add("--list", action="store_true", help="list the workloads")
    add("--only", type=names, action="extend", metavar="NAME,...", help="* is allowed")
    add("--seconds", type=duration, default=14, help="of load at each size (default 14)")
    add("--ferry-option", action="append", default=[], metavar="OPTION", help="for ferry run")
    add("--output", type=Path, default=paths.BUILD / "bench-scale", metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.seconds == 0:
        parser.error("--seconds must be more than 0")
    return arguments


def measure(dimension: Dimension, plan: paired.Plan, site: Path) -> dict[str, Any]:
    print(f"Measuring {dimension.name}", file=sys.stderr)
    usual, large = (paired.measure(dimension.workload_at(n), plan, site) for n in dimension.sizes)
    # From the gains, which are paired, so the machine's moods between the two sizes cancel.
    growth = cpu_gain(usual, FERRY)["median"] / cpu_gain(large, FERRY)["median"]
    return {
        "name": dimension.name,
        "sizes": dimension.sizes,
        "sides": [usual, large],
        "growth_over_native": growth,
    }


def row(result: Mapping[str, Any]) -> Sequence[str]:
    def costs(side: str) -> str:
        return " → ".join(f"{each[side]['cpu_us_per_request']:.2f}" for each in result["sides"])

    return [
        result["name"],
        " → ".join(f"{size:,}" for size in result["sizes"]),
        costs(NATIVE),
        costs(FERRY),
        " → ".join(with_quartiles(cpu_gain(each, FERRY)) for each in result["sides"]),
        f"{result['growth_over_native']:.2f}",
    ]


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print("\n".join(NAMES))
        return 0
    prepare_to_run()
    arguments.output.mkdir(parents=True, exist_ok=True)
    chosen = [each for each in DIMENSIONS if each.name in (arguments.only or NAMES)]
    plan = paired.Plan([NATIVE, FERRY], arguments.seconds, 0, arguments.ferry_option)
    with temporary_site(max(FILES.sizes) if FILES in chosen else len(MIXED_FILES)) as site:
        results = [measure(each, plan, site) for each in chosen]
    print("CPU per request. Gain is native's over Ferry's, with quartiles.")
    print(markdown_table(HEADINGS, [row(each) for each in results]))
    write_json({"host": describe_host(), "dimensions": results}, arguments.output)
    return 0


if __name__ == "__main__":
    run_main("scale", main)
