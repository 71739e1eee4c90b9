"""Runs both sides of a scenario (see scenario.h) and reads Ferry's counters on the way."""

import contextlib
import itertools
import os
import pwd
import select
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support.file_systems import reports_changes

from bench.server import SLOWDOWN

ENGINES = ("direct", "ring")
ENGINE_COUNTERS = {"ring": "ring_entries", "polled": "sends_posted"}
TIME_LIMIT_S = 90 * SLOWDOWN
CHECKPOINT, VISIT, END = b"c", b"v", b"e"

# With the usual limit, any descriptor of Ferry's own is among those that a scenario closes.
USUAL_DESCRIPTOR_LIMIT = ["prlimit", "--nofile=1024:1024"]


@dataclass(frozen=True)
class Setup:
    """How the server runs. Without an engine it runs natively."""

    engine: str | None = None
    eager: bool = True
    fault_seed: int = 0
    carriers: int = 0  # if not 0, it runs with --threads

    def __str__(self):
        if not self.engine:
            return "native"
        if self.fault_seed:
            return f"{self.engine}-faults"
        if self.carriers:
            return f"{self.engine}-{'borrowed' if self.eager else 'threads'}-{self.carriers}"
        return f"{self.engine}-{'eager' if self.eager else 'default'}"

    @property
    def borrows_all(self):
        return self.eager and self.carriers > 0

    def options(self):
        threads = ["--threads", "--carriers", str(self.carriers)] if self.carriers else []
        return ["--engine", self.engine, *threads]

    def environment(self):
        variables = {k: v for k, v in os.environ.items() if not k.startswith("FERRY_")}
        if self.engine and self.eager:
            variables["FERRY_TEST_EAGER"] = "1"
        if self.borrows_all:
            variables["FERRY_TEST_BORROW"] = "1"
        if self.fault_seed:
            variables["FERRY_TEST_FAULTS"] = str(self.fault_seed)
        return variables


NATIVE = Setup()
EAGER = [Setup(engine) for engine in ENGINES]
DEFAULT = [Setup(engine, eager=False) for engine in ENGINES]
FAULTY = [Setup(engine, fault_seed=1) for engine in ENGINES]
BORROWED = [Setup("direct", carriers=1), Setup("ring", carriers=2)]
POLLED = Setup("polled")
POLLED_FAULTY = Setup("polled", fault_seed=1)
POLLED_BORROWED = Setup("polled", carriers=1)


@dataclass
class Outcome:
    """What was seen of a scenario in which both sides passed."""

    setup: Setup
    stats: list = field(default_factory=list)  # one for each checkpoint, and one at the end
    mappings: str = ""
    trace: str = ""

    def total(self, counter):
        return self.stats[-1]["totals"][counter]

    def growth(self, counter):
        """How much a counter rose in each stretch after the warm-up. Eager setups only."""
        counts = [stat["totals"][counter] for stat in self.stats]
        return [after - before for before, after in itertools.pairwise(counts)]

    def summary(self):
        last = self.stats[-1]
        states = [(process["state"], process["reason"]) for process in last["processes"]]
        return states, {counter: count for counter, count in last["totals"].items() if count}

    def expect_counted(self, counter):
        """Under Ferry the counter must have risen; if eager, in every stretch."""
        if self.setup.engine:
            rises = self.growth(counter) if self.setup.eager else [self.total(counter)]
            assert min(rises) > 0, f"{counter} rose by {rises}: {self.summary()}"

    def expect_files_counted(self, *counters):
        """Without inotify, Ferry keeps no file as new as a scenario's."""
        for counter in counters if reports_changes() else ():
            self.expect_counted(counter)

    def expect_engine(self, engine):
        if self.setup.engine:
            used = {name for name, counter in ENGINE_COUNTERS.items() if self.total(counter)}
            assert used == {engine} - {"direct"}, f"not the {engine} engine: {self.summary()}"


def credentials(user):
    """Arguments for Popen. Only root can change user; anyone else is unprivileged already."""
    if user == "root" and os.geteuid() != 0:
        pytest.skip("the suite is not run by root")
    if user != "nobody" or os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextlib.contextmanager
def process_group(command, **arguments):
    with subprocess.Popen(command, start_new_session=True, bufsize=0, **arguments) as process:
        try:
            yield process
        finally:
            if process.poll() != 0:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


class ScenarioError(Exception):
    pass


def follow(ferry, server, peer, outcome, visits):
    """Answers the server's stops until its last."""
    deadline = time.monotonic() + TIME_LIMIT_S
    stop = None
    while stop != END:
        if peer.poll():
            raise ScenarioError(f"the peer ended with status {peer.returncode}")
        if server.poll() is not None:
            raise ScenarioError(f"the server ended early, with status {server.returncode}")
        if time.monotonic() > deadline:
            raise ScenarioError("the server did not finish")
        if not select.select([server.stdout], [], [], 0.1)[0]:
            continue
        stop = server.stdout.read(1)
        if stop not in (CHECKPOINT, VISIT, END):
            raise ScenarioError(f"the server ended early, with status {server.wait(TIME_LIMIT_S)}")
        if stop == VISIT:
            next(visits)(server.pid)
        if stop == END:
            if peer.wait(TIME_LIMIT_S):
                raise ScenarioError(f"the peer ended with status {peer.returncode}")
            outcome.mappings = Path(f"/proc/{server.pid}/maps").read_text()
        if outcome.setup.engine and stop != VISIT:
            outcome.stats.append(ferry.stat(server.pid))
        server.stdin.write(stop)
    if server.wait(TIME_LIMIT_S):
        raise ScenarioError(f"the server ended with status {server.returncode}")


def run_scenario(
    ferry,
    program,
    name,
    setup,
    *,
    user=None,
    options=(),
    outside=(),
    inside=(),
    variables=None,
    script=(),
    visits=(),
):
    """`outside` and `inside` go around `ferry run OPTIONS --`; `script` is for the peer.

    At each of the server's await_visit calls, the next of `visits` is called with its pid.
    """
    launcher = ferry.run(*setup.options(), *options) if setup.engine else []
    path = ferry.program(program)
    outcome = Outcome(setup)
    with (
        tempfile.TemporaryDirectory(prefix="ferry-") as folder,
        tempfile.TemporaryFile("a+") as log,
    ):
        os.chmod(folder, 0o777)
        with (
            process_group(
                [*outside, *launcher, *inside, path, "server", name],
                cwd=folder,
                env=setup.environment() | (variables or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                **credentials(user),
            ) as server,
            process_group(
                [path, "peer", name, *script], cwd=folder, stderr=log, **credentials(user)
            ) as peer,
        ):
            problem = None
            try:
                follow(ferry, server, peer, outcome, iter(visits))
            except (ScenarioError, subprocess.TimeoutExpired) as error:
                problem = error
        if (trace := Path(folder, "trace")).exists():
            outcome.trace = trace.read_text()
        if problem:
            log.seek(0)
            last_steps = "\n".join(outcome.trace.splitlines()[-40:])
            pytest.fail(f"{name}: {problem}\n{log.read()}{last_steps}", pytrace=False)
    if setup.borrows_all:
        assert outcome.total("thread_switches") > 0, f"nothing was borrowed: {outcome.summary()}"
    return outcome
