"""An experiment's results as a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from bench.api.method import Experiment


def draw(
    experiment: Experiment, results: Sequence[Mapping[str, Any]], host: str, path: Path
) -> None:
    picture = Figure(figsize=(8, 4.5), layout="constrained")
    axes = picture.subplots()
    points = [result["point"] for result in results]
    for figure in filter(lambda each: each.is_drawn, experiment.figures):
        median, low, high = (
            [result["figures"][figure.heading][name] for result in results]
            for name in ("median", "lower_quartile", "upper_quartile")
        )
        axes.plot(points, median, "o-", markersize=4, label=figure.heading.partition(",")[0])
        axes.fill_between(points, low, high, alpha=0.2)
    axes.set_xscale("log")
    axes.set_xticks(points, [f"{point:,}" for point in points])
    axes.minorticks_off()
    axes.axhline(0, color="black", linewidth=0.8)
    axes.grid(axis="y", alpha=0.3)
    axes.set(xlabel=experiment.point_label, ylabel=experiment.drawn_label)
    axes.set_title(f"Medians and quartiles. {host}", fontsize=8)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    picture.suptitle(experiment.title)
    picture.savefig(path, dpi=110)
