"""The command line of the profiler's benchmark."""

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from bench.command_line import connection_count, duration, matching_names, prepare_to_run, run_main
from bench.content import temporary_site
from bench.host import host_line
from bench.markdown import markdown_table
from bench.profiler import overhead
from bench.profiler.forecast import forecast
from bench.workloads import BY_NAME

FORECASTS = (
    "nginx-small,nginx-20k-log,nginx-zipf,nginx-close,nginx-tls,lighttpd-20k,apache-worker,"
    "apache-worker-debian,apache-event,mariadb-point,redis-get,asyncio"
)
REQUESTS = 100_000


def overhead_table(names: Sequence[str], site: Path, scratch: Path, seconds: float) -> str:
    tools = {name: each for name, each in overhead.tools(scratch).items() if overhead.works(each)}
    ratios = [overhead.cpu_ratios(tools, BY_NAME[name], site, seconds) for name in names]
    rows = [
        [tool, f"{overhead.added_ns(prefix)['median']:,.0f}"]
        + [f"{100 * (each[tool]['median'] - 1):+.1f}%" for each in ratios]
        for tool, prefix in tools.items()
    ]
    return markdown_table(["Added by", "ns a call", *names], rows)


def forecast_table(names: Sequence[str], site: Path, scratch: Path, connections: int) -> str:
    rows = []
    for name in names:
        workload = BY_NAME[name].with_connections(connections)
        for threads in (False, True) if workload.is_threaded else (False,):
            each = forecast(workload, site, scratch, REQUESTS, threads)
            figures = (f"{n:.2f}" for n in (each.calls, each.predicted, each.saved))
            rows.append([f"{name}, --threads" if threads else name, *figures])
    return markdown_table(["For a request", "Calls", "Predicted", "Saved"], rows)


def main() -> int:
    parser = argparse.ArgumentParser("bench.profiler", description="Measure Ferry's profiler.")
    names = partial(matching_names, known=BY_NAME)
    add = partial(parser.add_argument, type=lambda text: names(text) if text else [])
    add("--overhead", default="nginx-small,nginx-20k-log", metavar="WORKLOAD,...")
    add("--forecast", default=FORECASTS, metavar="WORKLOAD,...")
    add("--seconds", type=duration, default=42, help="for each overhead (default 42)")
    add("--connections", type=connection_count, default=50, help="for each forecast (default 50)")
    arguments = parser.parse_args()
    prepare_to_run()
    print(f"{host_line()}.\n")
    with temporary_site() as site, tempfile.TemporaryDirectory(prefix="ferry-") as scratch:
        if arguments.overhead:
            print(overhead_table(arguments.overhead, site, Path(scratch), arguments.seconds), "\n")
        if arguments.forecast:
            print(forecast_table(arguments.forecast, site, Path(scratch), arguments.connections))
    return 0


if __name__ == "__main__":
    run_main("bench.profiler", main)
