"""The calls that a profile says Ferry would save, beside those that it then saves."""

from dataclasses import dataclass
from pathlib import Path

from bench.ferry import ferry_run, ferry_stat
from bench.profiler.recorded import ferry_profile, ferry_report, under
from bench.slices import Load
from bench.workloads import Workload

SLICE_SECONDS = 0.25


@dataclass(frozen=True)
class Forecast:
    """Each is for one request."""

    calls: float
    predicted: float
    saved: float


def _serve(load: Load, requests: int) -> int:
    served = 0
    while served < requests:
        served += load.run(SLICE_SECONDS).requests
    return served


def forecast(
    workload: Workload, site: Path, scratch: Path, requests: int, threads: bool
) -> Forecast:
    with under(ferry_profile(scratch / "profile"), workload, site) as load:
        profiled = _serve(load, requests)
    totals = ferry_report(scratch / "profile")["totals"]
    with under(ferry_run(*(["--threads"] if threads else [])), workload, site) as load:
        accelerated = _serve(load, requests)
        counts = ferry_stat(load.server.pid)["totals"]
    return Forecast(
        calls=totals["calls"] / profiled,
        predicted=totals["saved_with_threads" if threads else "saved"] / profiled,
        saved=(counts["calls"] - counts["kernel_entries"]) / accelerated,
    )
