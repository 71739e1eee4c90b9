"""The soak's command line."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.command_line import (
    connection_count,
    count_of,
    duration,
    matching_names,
    prepare_to_run,
    run_main,
)
from bench.content import temporary_site
from bench.errors import BenchError
from bench.ferry import ferry_run
from bench.soak.cases import CASES, Case
from bench.soak.run import Plan, soak

NAMES = [case.name for case in CASES]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("soak", description="Keep servers under load.")
    add = parser.add_argument
    names = partial(matching_names, known=NAMES)
    add("--list", action="store_true", help="list the workloads")
    add("--only", type=names, action="extend", metavar="NAME,...", help="* is allowed")
    add("--seconds", type=duration, default=600, help="of load on each server (default 600)")
    add("--connections", type=connection_count, default=128, metavar="N", help="default 128")
    add("--rate", type=partial(count_of, "requests"), metavar="N", help="a second, for each server")
    add("--together", action="store_true", help="run all the servers at once")
    add("--ferry-option", action="append", default=[], metavar="OPTION", help="for ferry run")
    return parser.parse_args()


def passes(case: Case, plan: Plan, site: Path) -> bool:
    try:
        print(f"{case.name} passed: {soak(case, plan, site)}", flush=True)
    except (BenchError, OSError) as error:
        print(f"{case.name} FAILED: {error}", flush=True)
        return False
    return True


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print("\n".join(NAMES))
        return 0
    prepare_to_run()
    cases = [case for case in CASES if case.name in (arguments.only or NAMES)]
    command = partial(ferry_run, *arguments.ferry_option)
    plan = Plan(arguments.seconds, arguments.connections, command, arguments.rate)
    at_once = len(cases) if arguments.together else 1
    with temporary_site() as site, ThreadPoolExecutor(at_once) as threads:
        try:
            verdicts = list(threads.map(partial(passes, plan=plan, site=site), cases))
        finally:
            plan.interrupted.set()
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    run_main("soak", main)
