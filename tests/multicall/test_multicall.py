"""The cases of multicall-cases: as plain calls, as multi-calls, and under Ferry.

MULTICALL_SEEDS is how many seeds the random lists get.
"""

import collections
import difflib
import itertools
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.file_systems import NAMESPACES, needs_namespaces

CASES = sorted(
    name
    for source in Path(__file__).parent.glob("*.c")
    for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
    if name not in ("random_lists", "disk_fills_during_copy")
)
SEEDS = range(1, int(os.environ.get("MULTICALL_SEEDS", "4")) + 1)
PLAINLY = ["env", "REFERENCE=1"]
MOUNT_DISK = 'mount -t tmpfs -o size=1m disk "$PWD" && cd "$PWD" && exec "$@"'
ON_SMALL_DISK = [*NAMESPACES, "sh", "-c", MOUNT_DISK, "sh"]

# How often each case's lists make these calls.
CALLS_MADE = {
    "writes_to_file": {"writev": 32, "write": 0},
    "result_as_argument": {"writev": 1, "write": 0},
    "adjacent_pwrites": {"pwritev": 2, "pwrite64": 0},
    "sends_with_equal_flags": {"sendmsg": 2, "sendto": 0},
    "writes_to_pipe": {"writev": 3, "write": 0},
    "writes_meet_size_limit": {"writev": 2, "write": 4},
    "refusal_is_remembered": {"statx": 1, "write": 200},
    "refusal_is_forgotten": {"statx": 2, "writev": 1},
    "offset_unused": {"pread64": 10, "lseek": 0, "statx": 0},
    "offset_unused_by_writes": {"pwrite64": 10, "lseek": 0, "statx": 0},
    "offset_overwritten": {"pread64": 9, "lseek": 1, "read": 1},
    "list_stops_before_offset_is_overwritten": {"pread64": 4, "lseek": 1},
    "copy_between_files": {"copy_file_range": 1, "read": 35, "write": 34},
}


@pytest.fixture
def run_case(ferry, tmp_path_factory):
    def run(case, *launcher):
        output = subprocess.check_output(
            [*launcher, ferry.program("multicall-cases"), case],
            stdin=subprocess.DEVNULL,
            cwd=tmp_path_factory.mktemp("case"),
            text=True,
        ).splitlines()
        assert output[-1] == "passed"
        return output

    return run


@pytest.fixture
def count_calls(run_case, tmp_path):
    """Counts the system calls that a case makes within its lists."""

    def count(case, *launcher):
        trace = tmp_path / "trace"
        run_case(case, *launcher, "strace", "-f", "-o", str(trace))
        lists = trace.read_text().split("sched_yield(")[1::2]
        return collections.Counter(re.findall(r"^\d+ +(\w+)\(", "".join(lists), re.MULTILINE))

    return count


@pytest.mark.parametrize("case", CASES)
def test_case(ferry, run_case, case):
    if not case.startswith("api_"):
        run_case(case, *PLAINLY)
    run_case(case)
    run_case(case, *ferry.run())


@pytest.mark.parametrize("case", CALLS_MADE)
def test_shortcut_is_taken(count_calls, case):
    counts = count_calls(case)
    assert {name: counts[name] for name in CALLS_MADE[case]} == CALLS_MADE[case]


@needs_namespaces
def test_disk_fills_during_copy(run_case, count_calls):
    run_case("disk_fills_during_copy", *ON_SMALL_DISK, *PLAINLY)
    assert count_calls("disk_fills_during_copy", *ON_SMALL_DISK)["copy_file_range"] > 0


def test_random_lists_take_every_shortcut(count_calls):
    counts = count_calls("random_lists", "env", "SEED=1")
    for name in ("writev", "pwritev", "sendmsg", "pread64", "copy_file_range"):
        assert counts[name] > 0, name


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "disk",
    [
        pytest.param([], id="roomy"),
        pytest.param(ON_SMALL_DISK, id="small", marks=needs_namespaces),
    ],
)
def test_random_lists(ferry, run_case, disk, seed):
    place = [*disk, "env", f"SEED={seed}"]
    expected = run_case("random_lists", *place, *PLAINLY)
    for launcher in ([], ferry.run()):
        output = run_case("random_lists", *place, *launcher)
        if output != expected:
            diff = difflib.unified_diff(expected, output, "plain", str(launcher), n=12, lineterm="")
            pytest.fail("\n".join(itertools.islice(diff, 60)), pytrace=False)
