"""Tells a server that leaks from one that has settled."""

import os
from collections.abc import Mapping, Sequence

from bench.processes import memory_kib

_RSS = "KiB resident"
SLACK_ONCE_SETTLED = {_RSS: 4096, "descriptors": 8, "threads": 8}
_RELATIVE_SLACK = 0.05

Footprint = Mapping[str, int]


def slack_while_settling(connections: int) -> Footprint:
    """Caches still fill, so only a leak with each connection stands out."""
    return {"descriptors": connections, "threads": connections}


def footprint(pids: Sequence[int]) -> Footprint:
    return {
        _RSS: memory_kib(pids)["rss_kib"],
        "descriptors": sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids),
        "threads": sum(len(os.listdir(f"/proc/{pid}/task")) for pid in pids),
    }


def early_and_late(samples: Sequence[Footprint]) -> dict[str, tuple[int, int]]:
    """The first half's peak and the last quarter's floor, which a passing peak does not raise."""
    early, late = samples[: len(samples) // 2], samples[len(samples) * 3 // 4 :]
    return {
        name: (max(each[name] for each in early), min(each[name] for each in late))
        for name in SLACK_ONCE_SETTLED
    }


def grown(samples: Sequence[Footprint], slack: Mapping[str, int]) -> set[str]:
    return {
        name
        for name, (early, late) in early_and_late(samples).items()
        if name in slack and late > early * (1 + _RELATIVE_SLACK) + slack[name]
    }
