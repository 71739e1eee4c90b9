"""Redis's tests, on Debian's server. Only the server runs under Ferry."""

import re
import shutil

from bench.tools import output_of

from . import session
from .suite import FAIL, PASS, SKIP, Batch, Suite, ending, source_of

DRIVER = ["tclsh", "tests/test_helper.tcl"]
TOOLS = ["redis-benchmark", "redis-check-aof", "redis-cli"]
REPORT = re.compile(r"^\[(ok|skip|ignore|err)\]: (.*)", re.MULTILINE)
OUTCOMES = {"ok": PASS, "skip": SKIP, "ignore": SKIP}
LIMIT_S = 1800


class Redis(Suite):
    name = "redis"
    uncounted = ("integration/psync2", "integration/psync2-reg")

    def tests(self) -> list[str]:
        return sorted(output_of(*DRIVER, "--list-tests", folder=source_of("redis")).split())

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        shutil.copytree(source_of("redis") / "tests", batch.scratch / "tests")
        programs = batch.scratch / "src"
        programs.mkdir()
        for tool in TOOLS:
            (programs / tool).symlink_to(f"/usr/bin/{tool}")
        batch.wrap("/usr/bin/redis-server", programs / "redis-server")
        options = ["--single", test, "--clients", "1", "--durable", "--no-latency", "--dump-logs"]
        status = session.run(["TERM=dumb", *DRIVER, *options], batch.scratch, batch.output, LIMIT_S)
        reports = REPORT.findall(batch.printed())
        outcomes = [OUTCOMES.get(word, f"{FAIL} ({name})") for word, name in reports]
        return {test: outcomes + ending(status) or [SKIP]}
