"""The sides of a comparison: one workload's server without Ferry, with it, and without it again."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.cores import LOAD_CORE, SERVER_CORE, pinned_to
from bench.ferry import ferry_run
from bench.load import loading
from bench.server import running
from bench.slices import Load
from bench.workloads import Workload

NATIVE = "native"
FERRY = "ferry"
CONTROL = "control"
PATCHED = "patched"
UNDER_FERRY = (FERRY, PATCHED)


@contextlib.contextmanager
def started(workload: Workload, side: str, site: Path, options: Sequence[str]) -> Iterator[Load]:
    """The side's server and its load, each on its own core. `options` are for Ferry."""
    if side in UNDER_FERRY:
        ferry = ferry_run(*(["--threads"] if workload.is_threaded else []), *options)
        patched = workload.patched_recipe if side == PATCHED else None
        recipe, prefix = patched or workload.recipe, [*pinned_to(SERVER_CORE), *ferry]
    else:
        recipe, prefix = workload.native_recipe or workload.recipe, pinned_to(SERVER_CORE)
    with (
        running(recipe, site, prefix, scenery_prefix=pinned_to(LOAD_CORE)) as server,
        loading(server, workload.traffic, site, pinned_to(LOAD_CORE)) as load,
    ):
        load.run(0)  # Makes the connections.
        yield load
