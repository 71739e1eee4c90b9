"""CPython's tests of threads, sockets and signals. The `network` resource stays off."""

import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from . import session
from .suite import FAIL, PASS, SKIP, Batch

REGRTEST = ["/usr/bin/python3", "-m", "test"]
MODULES = ["test_threading", "test_socket", "test_signal"]
PACKAGE = "test."
BATCH_LIMIT_S = 120


def outcome_of(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"error", "failure"}:
        return FAIL
    return SKIP if "skipped" in marks else PASS


def has_udp_lite() -> bool:
    try:
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM, socket.IPPROTO_UDPLITE).close()
    except OSError:
        return False
    return True


class CPython:
    name = "cpython"
    batch_size = 20
    jobs_per_core = 2

    def __init__(self, folder: Path) -> None:
        pass

    def tests(self) -> list[str]:
        names = subprocess.check_output([*REGRTEST, "--list-cases", *MODULES], text=True)
        return sorted({name.removeprefix(PACKAGE) for name in names.split()})

    def prepare(self, tests: list[str]) -> dict[str, str]:
        reasons = dict.fromkeys(("VSOCK", "QIPCRTR"), "no network namespace confines the family")
        if not has_udp_lite():
            reasons["UDPLITE"] = "this kernel has no UDP-Lite"  # they hang rather than skip
        return {test: why for test in tests for word, why in reasons.items() if word in test}

    def run(self, batch: Batch) -> dict[str, list[str]]:
        report = batch.scratch / "report.xml"
        command = [
            *batch.side.launcher(batch.log),
            *REGRTEST,
            "--verbose",
            f"--junit-xml={report}",
            f"--tempdir={batch.scratch}",
            *(f"--match={PACKAGE}{test}" for test in batch.tests),
            *sorted({test.partition(".")[0] for test in batch.tests}),
        ]
        status = session.run(command, batch.scratch, batch.output, BATCH_LIMIT_S)
        # An interpreter that hangs or crashes as it ends has written its report already.
        if status is None or status < 0 or not report.exists():
            return {}
        return {
            case.get("name", "").removeprefix(PACKAGE): [outcome_of(case)]
            for case in ElementTree.parse(report).iter("testcase")
        }
