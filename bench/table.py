"""The results as text."""

from collections.abc import Mapping, Sequence
from typing import Any

from bench.sides import CONTROL, FERRY, NATIVE

_ROW = "{:<23} {:>17} {:>7} {:>15} {:>17} {:>14} {:>15} {:>15} {:>9}"
_THREAD_ROW = "{:<23} {:>17} {:>7} {:>15} {:>12} {:>12}"
_PAIRED_COLUMNS = [
    ("cpu_us_per_request", ".2f"),
    ("requests_per_second", ".0f"),
    ("kernel_entries_per_request", ".2f"),
    ("p99_us", ".0f"),
    ("half_load_p99_us", ".0f"),
    ("core_share", ".0%"),
]
_GATE_COSTS = {
    "call_ns": "ns to a system call",
    "start_by_preload_ms": "ms to the start of a small program, by LD_PRELOAD",
    "start_by_run_ms": "ms to the start of a small program, by ferry run",
    "rss_kib": "KiB to its resident memory",
    "private_dirty_kib": "KiB to its private dirty memory",
}

HEADING = "\n".join(
    [
        "Gain is native CPU per request over Ferry's, with quartiles. Pairs are native/Ferry.",
        _ROW.format("", "", "", "CPU µs", "requests", "kernel entries", "p99 µs", "p99 µs", "core"),
        _ROW.format(
            "workload",
            "gain",
            "control",
            "per request",
            "per second",
            "per request",
            "flat out",
            "at half load",
            "in use",
        ),
    ]
)


def cpu_gain(sides: Mapping[str, Any], side: str) -> Mapping[str, float]:
    gain: Mapping[str, float] = sides[side]["native_over_this"]["cpu_us_per_request"]
    return gain


def with_quartiles(figure: Mapping[str, float], form: str = ".2f", between: str = "-") -> str:
    low, high = figure["lower_quartile"], figure["upper_quartile"]
    return f"{figure['median']:{form}} ({low:{form}}{between}{high:{form}})"


def _pair(sides: Mapping[str, Any], figure: str, form: str) -> str:
    values = (sides[side].get(figure) for side in (NATIVE, FERRY))
    return "/".join("-" if value is None else format(value, form) for value in values)


def workload_row(name: str, sides: Mapping[str, Any]) -> str:
    control = f"{cpu_gain(sides, CONTROL)['median']:.2f}" if CONTROL in sides else "-"
    pairs = (_pair(sides, *column) for column in _PAIRED_COLUMNS)
    return _ROW.format(name, with_quartiles(cpu_gain(sides, FERRY)), control, *pairs)


def _thread_row(name: str, sides: Mapping[str, Any]) -> str:
    ferry = sides[FERRY]
    return _THREAD_ROW.format(
        name,
        _pair(sides, "mean_us", ".0f"),
        f"{1 / ferry['native_over_this']['mean_us']['median'] - 1:+.0%}",
        _pair(sides, "kernel_switches_per_request", ".3f"),
        f"{ferry['carrier_switches_per_request']:.3f}",
        f"{ferry['trips_home_per_request']:.4f}",
    )


def thread_lines(workloads: Sequence[Mapping[str, Any]]) -> str:
    heading = [
        _THREAD_ROW.format(
            "", "mean latency µs", "", "kernel switches", "on carriers", "trips home"
        ),
        _THREAD_ROW.format("workload", "flat out", "change", *["per request"] * 3),
    ]
    return "\n".join(
        ["", *heading, *(_thread_row(each["name"], each["sides"]) for each in workloads)]
    )


def gate_lines(costs: Mapping[str, Mapping[str, float]]) -> str:
    lines = (f"{costs[name]['median']:10.2f} {meaning}" for name, meaning in _GATE_COSTS.items())
    return "\n".join(["Ferry adds", *lines])
