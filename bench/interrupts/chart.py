"""The distribution of each program's intervals as a picture."""

import math
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from bench.interrupts.overhead import BIN_CYCLES, TARGET, Result

_SHOWN_BINS = 3 * TARGET // BIN_CYCLES


def draw(results: Mapping[str, Result], host: str, path: Path) -> None:
    columns = min(4, len(results))
    rows = math.ceil(len(results) / columns)
    picture = Figure(figsize=(10, 1 + 1.7 * rows), layout="constrained")
    for place, (name, result) in enumerate(results.items(), start=1):
        axes = picture.add_subplot(rows, columns, place)
        total = sum(result.bins)
        shares = [100 * count / total for count in result.bins[:_SHOWN_BINS]]
        axes.stairs(shares, range(0, (_SHOWN_BINS + 1) * BIN_CYCLES, BIN_CYCLES), fill=True)
        axes.axvline(TARGET, color="black", linewidth=0.8)
        beyond = sum(result.bins[_SHOWN_BINS:]) / total
        axes.set_title(f"{name}: {beyond:.2%} are longer than shown", fontsize=8)
        axes.set_xticks(range(0, 3 * TARGET + 1, TARGET))
        axes.tick_params(labelsize=8)
        axes.spines[["top", "right"]].set_visible(False)
    picture.suptitle(f"Intervals at a target of {TARGET:,} cycles\n{host}", fontsize=10)
    picture.supxlabel("Cycles between firings", fontsize=10)
    picture.supylabel(f"% of intervals, in bins of {BIN_CYCLES}", fontsize=10)
    picture.savefig(path, dpi=110)
