"""The file of FERRY_TEST_COUNTERS, in which all processes of a batch count."""

import re
import struct
from collections import Counter
from pathlib import Path

HEADER = (Path(__file__).resolve().parents[2] / "runtime/control/counters.h").read_text()
NAMES = re.findall(r"X\((\w+), GROUP_", HEADER)
SLOTS = 1 + int(re.findall(r"#define FAMILY_SLOTS (\d+)", HEADER)[0])
ALIGNMENT = 64  # of a slot. The family's id comes before the first
SLOT = struct.Struct(f"8x{len(NAMES)}Q{-8 * (1 + len(NAMES)) % ALIGNMENT}x")

# No call is in two of these counters, so they can be added up.
FAST_PATHS = {
    "held": ["sends_held"],
    "shortened": ["calls_shortened"],
    "look-ups": ["opens_saved", "stats_saved", "misses_saved", "mappings_saved"],
    "dropped": ["corks_dropped", "reads_skipped", "accepts_skipped", "control_calls_dropped"],
    "carried": ["polls_carried", "sleeps_carried", "futex_waits_carried", "futex_wakes_saved"],
}


def create(path: Path) -> None:
    with path.open("wb") as file:
        file.truncate(ALIGNMENT + SLOTS * SLOT.size)


def read(path: Path) -> dict[str, int]:
    columns = zip(*SLOT.iter_unpack(path.read_bytes()[ALIGNMENT:]), strict=True)
    return {name: n for name, n in zip(NAMES, map(sum, columns), strict=True) if n}


def fast_calls(counts: Counter[str]) -> dict[str, int]:
    return {kind: sum(counts[name] for name in names) for kind, names in FAST_PATHS.items()}
