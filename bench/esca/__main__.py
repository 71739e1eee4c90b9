"""Compares lighttpd patched for ESCA with the same build unpatched, native and under Ferry."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench import paired, paths
from bench.command_line import duration, prepare_to_run, require_built, run_main, write_json
from bench.content import MEDIUM_PAGE, SMALL_PAGE, temporary_site
from bench.esca import lighttpd
from bench.host import describe_host, host_line
from bench.markdown import markdown_table
from bench.sides import CONTROL, FERRY, NATIVE, PATCHED
from bench.table import cpu_gain, with_quartiles
from bench.traffic import files
from bench.workloads import Workload

RESULTS_VERSION = 1
PAGES = {"small page": SMALL_PAGE, "20 KiB": MEDIUM_PAGE}
SIDES = {
    NATIVE: "native",
    CONTROL: "native again",
    FERRY: "`ferry run`",
    PATCHED: "patched, `ferry run`",
}
FIGURES = {
    "CPU µs per request": ("cpu_us_per_request", ".2f"),
    "Requests per second": ("requests_per_second", ",.0f"),
    "Kernel entries per request": ("kernel_entries_per_request", ".2f"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench.esca", description=__doc__)
    add = parser.add_argument
    add("--seconds", type=duration, default=40, help="of full load per page (default 40)")
    add("--ferry-option", action="append", default=[], metavar="OPTION", help="for ferry run")
    add("--output", type=Path, default=paths.BUILD / "bench/esca", metavar="FOLDER")
    arguments = parser.parse_args()
    if arguments.seconds == 0:
        parser.error("--seconds must be more than 0")
    return arguments


def workload(name: str) -> Workload:
    return Workload(
        name,
        f"lighttpd, {name}",
        lighttpd.recipe(lighttpd.UNPATCHED),
        files(PAGES[name]),
        patched_recipe=lighttpd.recipe(lighttpd.PATCHED),
    )


def row(page: str, side: str, sides: Mapping[str, Any]) -> list[str]:
    gain = "" if side == NATIVE else with_quartiles(cpu_gain(sides, side))
    values = ((sides[side][name], form) for name, form in FIGURES.values())
    return [page, SIDES[side], gain, *("-" if n is None else format(n, form) for n, form in values)]


def main() -> int:
    arguments = parse_arguments()
    require_built("bench-esca", paths.ESCA_LIBRARY)
    prepare_to_run()
    arguments.output.mkdir(parents=True, exist_ok=True)
    lighttpd.build_both()

    plan = paired.Plan(list(SIDES), arguments.seconds, 0, arguments.ferry_option)
    with temporary_site() as site:
        pages = {name: paired.measure(workload(name), plan, site) for name in PAGES}

    rows = [row(page, side, sides) for page, sides in pages.items() for side in SIDES]
    text = f"{host_line()}.\n\n{markdown_table(['Page', 'Server', 'Gain', *FIGURES], rows)}\n"
    print(text)
    (arguments.output / "results.md").write_text(text)
    results = {
        "version": RESULTS_VERSION,
        "host": describe_host(),
        "seconds": plan.seconds,
        "ferry_options": plan.ferry_options,
        "pages": pages,
    }
    write_json(results, arguments.output)
    return 0


if __name__ == "__main__":
    run_main("bench.esca", main)
