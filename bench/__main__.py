"""The benchmark's command line."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench import gate_costs, paired, paths, table
from bench.command_line import (
    connection_count,
    duration,
    matching_names,
    prepare_to_run,
    run_main,
    write_json,
)
from bench.content import temporary_site
from bench.cores import LOAD_CORE, SERVER_CORE, SYSCALL_CORE
from bench.errors import BenchError
from bench.ferry import ferry_run
from bench.host import describe_host
from bench.sides import CONTROL, FERRY, NATIVE, started
from bench.workloads import WORKLOADS, Workload

RESULTS_VERSION = 1
GATE = "gate"
THREADED = "threaded"
DESCRIPTIONS = {each.name: each.description for each in WORKLOADS} | {
    GATE: "what Ferry adds to a call, to a start and to a process's memory"
}


def workload_names(patterns: str) -> list[str]:
    names = matching_names(patterns, [*DESCRIPTIONS, THREADED])
    return names + [each.name for each in WORKLOADS if THREADED in names and each.is_threaded]


def connection_counts(text: str) -> list[int]:
    return [connection_count(each) for each in text.split(",")]


def sweep(workloads: list[Workload], counts: list[int]) -> list[Workload]:
    return [
        replace(
            each.with_connections(count),
            name=f"{each.name}@{count}",
            description=f"{each.description}, at {count} connections",
        )
        for each in workloads
        for count in counts
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench", description="Compare servers with and without Ferry.")
    add = parser.add_argument
    add("--list", action="store_true", help="list the workloads")
    add("--only", type=workload_names, action="extend", metavar="NAME,...", help="* is allowed")
    add("--connections", type=connection_counts, metavar="N,...", help="run at each of these")
    add("--seconds", type=duration, default=40, help="of full load per workload (default 40)")
    add("--half-load-seconds", type=duration, metavar="SECONDS", help="default: a third of that")
    add("--ferry-option", action="append", default=[], metavar="OPTION", help="for ferry run")
    add("--polled", action="store_true", help="use the polled engine, on a core of its own")
    add("--no-control", action="store_true", help="leave out the second native server")
    add("--hold", choices=[FERRY, NATIVE], help="only keep that side under load, for a profiler")
    add("--output", type=Path, default=paths.BUILD / "bench", metavar="FOLDER", help="for results")
    add("--no-files", action="store_true", help="write neither JSON nor a chart")
    arguments = parser.parse_args()
    arguments.only = arguments.only or list(DESCRIPTIONS)
    arguments.workloads = [each for each in WORKLOADS if each.name in arguments.only]
    if arguments.polled:
        arguments.ferry_option += ["--engine=polled", f"--syscall-cores={SYSCALL_CORE}"]
    if arguments.connections:
        arguments.workloads = sweep(arguments.workloads, arguments.connections)
    if arguments.half_load_seconds is None:
        arguments.half_load_seconds = arguments.seconds / 3
    if arguments.seconds == 0:
        parser.error("--seconds must be more than 0")
    if arguments.hold and len(arguments.workloads) != 1:
        parser.error("--hold needs --only with one workload, at one number of connections")
    return arguments


def hold(workload: Workload, side: str, plan: paired.Plan, site: Path) -> None:
    with started(workload, side, site, plan.ferry_options) as load:
        paired.warm_up(load, workload.traffic.connections)
        pids = ",".join(map(str, load.server.all_pids()))
        print(f"Port {load.server.port}. Try: perf record -g -p {pids} -- sleep 5", flush=True)
        for _ in range(math.ceil(plan.seconds)):
            before = load.server.cpu_ns()
            done = load.run(1)
            cpu_us = (load.server.cpu_ns() - before) / 1e3 / done.requests
            print(
                f"{done.requests / done.seconds:.0f} requests/s, {cpu_us:.2f} µs each", flush=True
            )


def compare(arguments: argparse.Namespace, plan: paired.Plan, site: Path) -> dict[str, Any]:
    """A workload that fails is listed under "failures", and the others still run."""
    results: dict[str, Any] = {
        "version": RESULTS_VERSION,
        "host": describe_host(),
        "seconds": plan.seconds,
        "ferry_options": arguments.ferry_option,
        "workloads": [],
        "failures": {},
    }
    if arguments.workloads:
        print(table.HEADING, flush=True)
    for workload in arguments.workloads:
        try:
            sides = paired.measure(workload, plan, site)
        except BenchError as error:
            results["failures"][workload.name] = str(error)
            print(f"{workload.name} failed: {error}", file=sys.stderr)
            continue
        results["workloads"].append(
            {
                "name": workload.name,
                "description": workload.description,
                "connections": workload.traffic.connections,
                "threaded": workload.is_threaded,
                "sides": sides,
            }
        )
        print(table.workload_row(workload.name, sides), flush=True)
    if threaded := [each for each in results["workloads"] if each["threaded"]]:
        print(table.thread_lines(threaded))
    if GATE in arguments.only:
        results[GATE] = gate_costs.measure(ferry_run(*plan.ferry_options))
        print(table.gate_lines(results[GATE]))
    return results


def write_files(results: dict[str, Any], folder: Path) -> None:
    write_json(results, folder)
    if results["workloads"]:
        from bench import chart  # `make demo` does without matplotlib.

        chart.draw(results, folder / "results.png")
        print(f"Wrote {folder / 'results.png'}", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        known = DESCRIPTIONS | {THREADED: "all the workloads that run with --threads"}
        print("\n".join(f"{name:<20} {meaning}" for name, meaning in known.items()))
        return 0
    prepare_to_run()
    arguments.output.mkdir(parents=True, exist_ok=True)
    if SERVER_CORE == LOAD_CORE:
        print("The server must share its core with the load, so figures are poor.", file=sys.stderr)
    if arguments.polled and SYSCALL_CORE == LOAD_CORE:
        print("The system call threads must share their core with the load.", file=sys.stderr)

    plan = paired.Plan(
        sides=[NATIVE, FERRY] if arguments.no_control else [NATIVE, FERRY, CONTROL],
        seconds=arguments.seconds,
        half_load_seconds=arguments.half_load_seconds,
        ferry_options=arguments.ferry_option,
    )
    with temporary_site() as site:
        if arguments.hold:
            hold(arguments.workloads[0], arguments.hold, plan, site)
            return 0
        results = compare(arguments, plan, site)
    if not arguments.no_files:
        write_files(results, arguments.output)
    return 1 if results["failures"] else 0


if __name__ == "__main__":
    run_main("bench", main)
