"""The cases of gate-cases, natively and under Ferry."""

import re
import subprocess
from pathlib import Path

import pytest

MANY = 5000
CASES = sorted(
    name
    for source in Path(__file__).parent.glob("*.c*")
    for name in re.findall(r"^CASE\((\w+)\)", source.read_text(), re.MULTILINE)
)
TRAPPED = {"site_with_no_room", "site_entered_midway", "trap_with_faults_blocked"}
REASONS = {
    "library_without_unwind_information": "uncaught_site",
    "generated_code": "generated_code",
    "sandbox_with_busy_threads": "sandboxed",
    "sandbox_with_forking_threads": "sandboxed",
    "thread_without_glibc": "foreign_threads",
    "stack_overflow_reaches_handler": "no_memory",
}


@pytest.mark.parametrize("case", CASES)
def test_natively(ferry, case):
    command = [ferry.program("gate-cases"), case]
    assert subprocess.check_output(command, stdin=subprocess.DEVNULL) == b"passed\n"


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("borrowed", [False, True], ids=["at_home", "borrowed"])
def test_under_ferry(ferry, case, borrowed):
    launcher = ["env", "FERRY_TEST_BORROW=1", *ferry.run("--threads")] if borrowed else ferry.run()
    command = [*launcher, ferry.program("gate-cases"), case]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline() == b"passed\n"
            stat = ferry.stat(process.pid)
        finally:
            process.kill()

    assert stat["processes"][0]["reason"] == REASONS.get(case)
    assert (stat["totals"]["thread_switches"] > 0) == borrowed
    if case.startswith("site_"):
        assert stat["totals"]["calls"] > MANY
    if case in TRAPPED:
        assert stat["totals"]["trapped_calls"] == MANY
    elif case not in REASONS:
        assert stat["totals"]["trapped_calls"] == 0
