"""The main suite of mariadb-test. Only the server runs under Ferry."""

import re
from pathlib import Path

from . import session
from .side import THREADS
from .suite import FAIL, PASS, SKIP, Batch, Suite

HOME = Path("/usr/share/mysql/mysql-test")
# Debian's list of tests that need the Internet or fail anyway.
UNSTABLE = [HOME / "unstable-tests", HOME / "unstable-tests.amd64"]
TEST_LIMIT_MINUTES = 5
BATCH_LIMIT_S = 3600

REPORT = re.compile(r"^main\.(\S+) +(?:'\S+' +)?(?:w\d+ )?\[ (\w+) \]", re.MULTILINE)
OUTCOMES = {"pass": PASS, "skipped": SKIP, "disabled": SKIP}


class MariaDB(Suite):
    name = "mariadb"
    sides = (THREADS,)
    batch_size = 40  # each batch first installs a database

    def tests(self) -> list[str]:
        return sorted(path.stem for path in HOME.glob("main/*.test"))

    def run(self, batch: Batch) -> dict[str, list[str]]:
        command = [
            "./mariadb-test-run",
            "--suite=main",
            # Tests that are named outright would run even if big or disabled.
            f"--do-test=^({'|'.join(batch.tests)})$",
            *(f"--skip-test-list={path}" for path in UNSTABLE if path.exists()),
            f"--vardir={batch.scratch / 'var'}",
            "--force",
            "--retry=0",
            "--max-test-fail=0",
            f"--testcase-timeout={TEST_LIMIT_MINUTES}",
            *(f"--mysqld-env={each}" for each in batch.side.variables(batch.records)),
        ]
        session.run(command, HOME, batch.output, BATCH_LIMIT_S)
        outcomes: dict[str, list[str]] = {}
        for test, word in REPORT.findall(batch.printed()):
            outcomes.setdefault(test, []).append(OUTCOMES.get(word, FAIL))
        return outcomes
