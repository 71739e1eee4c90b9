"""Runs a suite's tests in batches, several at once, and records the results."""

import json
import shutil
import sys
import tempfile
import time
from concurrent import futures
from dataclasses import asdict, dataclass
from pathlib import Path

from . import session
from .side import Evidence, Side, create_records, read_records
from .suite import UNREPORTED, Batch, Suite


@dataclass(frozen=True)
class Result:
    outcomes: list[str]  # sorted; one for each variant of the test
    tried: bool  # Ferry took part, and never stepped aside
    output: str  # a file; Ferry's log is beside it
    evidence: Evidence  # of the whole batch


@dataclass(frozen=True)
class Runner:
    suite: Suite
    folder: Path
    scratch: Path
    jobs: int
    pause_file: Path | None

    def recorded(self, side: Side) -> dict[str, Result]:
        """The latest result of each test."""
        journal = self.journal(side)
        lines = journal.read_text().splitlines() if journal.exists() else []
        return {
            test: Result(**result | {"evidence": Evidence(**result["evidence"])})
            for test, result in map(json.loads, lines)
        }

    def journal(self, side: Side) -> Path:
        return self.folder / str(side) / "results.jsonl"

    def run(self, tests: list[str], side: Side) -> dict[str, Result]:
        size = self.suite.batch_size
        batches = [(tests[i : i + size], side) for i in range(0, len(tests), size)]
        return {k: v for results in self.run_all(batches, attempt=0) for k, v in results.items()}

    def run_all(
        self, batches: list[tuple[list[str], Side]], attempt: int
    ) -> list[dict[str, Result]]:
        self.follow_pause_file()
        pool = futures.ThreadPoolExecutor(self.jobs)
        try:
            started = [pool.submit(self.run_batch, *batch, attempt) for batch in batches]
            pending = set(started)
            while pending:
                done, pending = futures.wait(pending, session.POLL_S)
                for future in done:
                    future.result()
                self.follow_pause_file()
                if done and sys.stderr.isatty():
                    print(f"{len(pending)} batches to go\33[K", end="\r", file=sys.stderr)
        except BaseException:
            session.interrupted.set()
            session.ending.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in started]

    def follow_pause_file(self) -> None:
        if self.pause_file and self.pause_file.exists():
            session.interrupted.set()
        else:
            session.interrupted.clear()

    def run_batch(self, tests: list[str], side: Side, attempt: int) -> dict[str, Result]:
        """A batch that a pause cuts short starts again afterwards."""
        while True:
            try:
                return self.try_batch(tests, side, attempt)
            except session.InterruptedRunError:
                if session.ending.is_set():
                    raise
                time.sleep(session.POLL_S)

    def try_batch(self, tests: list[str], side: Side, attempt: int) -> dict[str, Result]:
        if session.interrupted.is_set():
            raise session.InterruptedRunError
        journal = self.journal(side)
        journal.parent.mkdir(parents=True, exist_ok=True)
        output = journal.with_name(f"{tests[0].replace('/', '.')}+{len(tests) - 1}.{attempt}.out")
        with tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True) as folder:
            Path(folder).chmod(0o755)  # for tests that change user
            scratch, records = Path(folder, "work"), Path(folder, "ferry")
            scratch.mkdir()
            create_records(records)
            outcomes = self.suite.run(Batch(tests, side, scratch, output, records))
            evidence = read_records(records)
            if side.ferry:
                shutil.copyfile(records / "log", output.with_suffix(".log"))
        for test in outcomes.keys() & self.suite.uncounted:
            outcomes[test] = list(set(outcomes[test]))
        tried = side.was_tried(evidence)
        results = {
            test: Result(sorted(outcomes.get(test, [UNREPORTED])), tried, str(output), evidence)
            for test in tests
        }
        if not attempt:
            with journal.open("a") as file:
                file.write("".join(json.dumps([k, asdict(v)]) + "\n" for k, v in results.items()))
        return results
