"""libuv's tests, linked with Debian's libuv."""

import shutil
from pathlib import Path

from bench.tools import output_of

from . import session
from .suite import Batch, Suite, matching, source_of, tap_outcomes

RUNNER = ["blackhole-server.c", "echo-server.c", "run-tests.c", "runner.c", "runner-unix.c"]
FLAGS = ["-w", "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-DUSING_UV_SHARED=1", "-I../src"]
OUTSIDE = [
    "getaddrinfo_fail*",
    "tcp_close_while_connecting",
    "tcp_connect_timeout",
    "udp_connect",
    "udp_connect6",
    "udp_multicast_*",
    "udp_send_hang_loop",
]
SLOWDOWN = 4  # of each test's own limit
LIMIT_S = 600


class Libuv(Suite):
    name = "libuv"

    def __init__(self, folder: Path) -> None:
        self.source = source_of("libuv1") / "test"
        self.program = folder / "uv_run_tests"
        if not self.program.exists():
            files = [*RUNNER, *(path.name for path in self.source.glob("test-*.c"))]
            output_of("cc", *FLAGS, *files, "-luv", "-o", str(self.program), folder=self.source)

    def tests(self) -> list[str]:
        listing = output_of("env", "UV_RUN_AS_ROOT=1", str(self.program), "--list")
        return sorted({line.split()[0] for line in listing.splitlines()})

    def prepare(self, tests: list[str]) -> dict[str, str]:
        return matching(tests, dict.fromkeys(OUTSIDE, "it wants the outside network"))

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        program = shutil.copy(self.program, batch.scratch)
        shutil.copytree(self.source / "fixtures", batch.scratch / "test/fixtures")
        if session.UNPRIVILEGED:
            for path in (batch.scratch, *batch.scratch.rglob("*")):
                shutil.chown(path, "nobody", "nogroup")
        variables = [f"UV_TEST_TIMEOUT_MULTIPLIER={SLOWDOWN}", f"HOME={batch.scratch}"]
        command = [*session.UNPRIVILEGED, "env", *variables, *batch.launcher, str(program), test]
        session.run(command, batch.scratch, batch.output, LIMIT_S)
        return {test: tap_outcomes(batch.printed())}
