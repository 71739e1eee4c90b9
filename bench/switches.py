"""How often a server changes from one thread to another: in the kernel, and on Ferry's carriers."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from bench.ferry import ferry_stat
from bench.processes import context_switches
from bench.server import Server

_TRIP_PREFIX = "home_for_"


def carrier_counts(server: Server) -> Counter[str]:
    counts: Counter[str] = Counter()
    for part in server.parts:
        totals = ferry_stat(part.pid)["totals"]
        counts["carrier_switches"] += totals["thread_switches"]
        counts["trips_home"] += sum(
            totals[name] for name in totals if name.startswith(_TRIP_PREFIX)
        )
    return counts


@contextlib.contextmanager
def counting_switches(server: Server, under_ferry: bool, total: Counter[str]) -> Iterator[None]:
    """Adds to `total`. The kernel's switches of a thread that ends meanwhile are missed."""
    before = context_switches(server.all_pids())
    if under_ferry:
        total.subtract(carrier_counts(server))
    yield
    if under_ferry:
        total.update(carrier_counts(server))
    total["kernel_switches"] += (context_switches(server.all_pids()) - before).total()
