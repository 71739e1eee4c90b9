"""CPython's tests of system calls. The `network` resource stays off."""

import socket
import subprocess
from xml.etree import ElementTree

from . import sandbox, session
from .suite import FAIL, PASS, SKIP, Batch, Suite

REGRTEST = ["/usr/bin/python3", "-m", "test"]
MODULES = [
    "test_asyncio",
    "test_epoll",
    "test_os",
    "test_poll",
    "test_posix",
    "test_select",
    "test_selectors",
    "test_signal",
    "test_socket",
    "test_ssl",
    "test_subprocess",
    "test_threading",
]
PACKAGE = "test."
BATCH_LIMIT_S = 300


def outcome_of(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"error", "failure"}:
        return FAIL
    return SKIP if "skipped" in marks else PASS


def module_of(test: str) -> str:
    return test.rsplit(".", 2)[0]


def has_udp_lite() -> bool:
    try:
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM, socket.IPPROTO_UDPLITE).close()
    except OSError:
        return False
    return True


class CPython(Suite):
    name = "cpython"
    batch_size = 60

    def tests(self) -> list[str]:
        names = subprocess.check_output([*REGRTEST, "--list-cases", *MODULES], text=True)
        cases = [name for name in names.split() if name.startswith(PACKAGE)]
        return sorted({name.removeprefix(PACKAGE) for name in cases})

    def prepare(self, tests: list[str]) -> dict[str, str]:
        reasons = dict.fromkeys(("VSOCK", "QIPCRTR"), "no network namespace confines the family")
        if not has_udp_lite():
            reasons["UDPLITE"] = "this kernel has no UDP-Lite"  # they hang rather than skip
        return {test: why for test in tests for word, why in reasons.items() if word in test}

    def run(self, batch: Batch) -> dict[str, list[str]]:
        report = batch.scratch / "report.xml"
        command = [
            *batch.launcher,
            *REGRTEST,
            "--verbose",
            f"--junit-xml={report}",
            f"--tempdir={batch.scratch}",
            *(f"--match={PACKAGE}{test}" for test in batch.tests),
            *sorted({module_of(test) for test in batch.tests}),
        ]
        status = session.run(command, batch.scratch, batch.output, BATCH_LIMIT_S)
        # An interpreter that hangs or crashes as it ends has written its report already.
        if status is None or status > sandbox.SIGNALLED or not report.exists():
            return {}
        return {
            case.get("name", "").removeprefix(PACKAGE): [outcome_of(case)]
            for case in ElementTree.parse(report).iter("testcase")
        }
