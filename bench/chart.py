"""The results as a picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from bench.sides import CONTROL, FERRY, NATIVE
from bench.table import cpu_gain

_FERRY_COLOUR = "#1f77b4"
_NATIVE_COLOUR = "#a0a0a0"


def _draw_gains(axes: Any, workloads: list[Mapping[str, Any]]) -> None:
    rows = range(len(workloads))
    gains = [cpu_gain(sides, FERRY) for sides in workloads]
    whiskers = [
        [gain["median"] - gain["lower_quartile"] for gain in gains],
        [gain["upper_quartile"] - gain["median"] for gain in gains],
    ]
    lengths = [gain["median"] - 1 for gain in gains]
    axes.barh(rows, lengths, 0.6, left=1, xerr=whiskers, color=_FERRY_COLOUR, label="Ferry")
    for row, gain in enumerate(gains):
        place = axes.get_yaxis_transform()
        axes.text(0.99, row, f"{gain['median']:.2f}", transform=place, ha="right", va="center")
    if CONTROL in workloads[0]:
        controls = [cpu_gain(sides, CONTROL)["median"] for sides in workloads]
        axes.plot(controls, rows, "D", color=_NATIVE_COLOUR, markersize=4, label="native (control)")
    axes.axvline(1, color="black", linewidth=0.8)
    low, high = axes.get_xlim()
    axes.set_xlim(min(low, 0.9), max(high, 1.1) + (high - low) * 0.1)
    axes.set_xlabel("Native CPU per request over Ferry's, with quartiles (more is better)")


def _draw_kernel_entries(axes: Any, workloads: list[Mapping[str, Any]]) -> None:
    for side, offset, colour in ((NATIVE, -0.2, _NATIVE_COLOUR), (FERRY, 0.2, _FERRY_COLOUR)):
        entries = [sides[side]["kernel_entries_per_request"] or 0 for sides in workloads]
        bars = axes.barh([row + offset for row in range(len(entries))], entries, 0.4, color=colour)
        labels = [f"{count:.1f}" if count else "" for count in entries]
        axes.bar_label(bars, labels, padding=2, fontsize=7)
    axes.margins(x=0.1)
    axes.set_xlabel("Kernel entries per request")


def draw(results: Mapping[str, Any], path: Path) -> None:
    workloads = results["workloads"]
    figure = Figure(figsize=(12, 1.5 + 0.34 * len(workloads)), layout="constrained")
    gains, entries = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    figures = [workload["sides"] for workload in workloads]
    _draw_gains(gains, figures)
    _draw_kernel_entries(entries, figures)
    gains.set_yticks(range(len(workloads)), [workload["description"] for workload in workloads])
    gains.set_ylim(len(workloads) - 0.4, -0.6)
    gains.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    for axes in (gains, entries):
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("{processor}, Linux {kernel}".format_map(results["host"]), fontsize=10)
    figure.savefig(path, dpi=110)
