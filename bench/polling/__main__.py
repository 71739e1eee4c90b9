"""The command line of the benchmarks of polling by interrupts."""

import argparse
import importlib
from functools import partial

from bench.command_line import count_of, duration, matching_names, require_built, run_main
from bench.host import host_line
from bench.polling.plan import PROGRAMS, Plan

# Each is a module with `report(plan: Plan) -> str`.
EXPERIMENTS = ["delegation", "tcp", "dispatcher", "echo"]


def durations(text: str) -> list[float]:
    return [duration(word) for word in text.split(",")]


def main() -> int:
    parser = argparse.ArgumentParser(
        "bench.polling", description="Compare interrupts with a polling thread."
    )
    add = parser.add_argument
    only = partial(matching_names, known=EXPERIMENTS)
    add("--only", type=only, default=EXPERIMENTS, metavar=",".join(EXPERIMENTS))
    add("--work", type=durations, default=[0.1, 1, 10, 100], metavar="MICROSECONDS,...")
    add("--seconds", type=duration, default=1, help="for each form in each turn (default 1)")
    add("--turns", type=partial(count_of, "turns"), default=5, help="(default 5)")
    arguments = parser.parse_args()
    require_built("bench-polling", PROGRAMS / "work-rate-plain")
    plan = Plan(arguments.work, arguments.seconds, arguments.turns)
    print(f"{host_line()}.", flush=True)
    for name in arguments.only:
        print(f"\n{importlib.import_module(f'bench.polling.{name}').report(plan)}", flush=True)
    return 0


if __name__ == "__main__":
    run_main("bench.polling", main)
