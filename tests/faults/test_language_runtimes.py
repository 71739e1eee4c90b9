"""Servers in other languages gain or run as they do natively, and `ferry stat` says which."""

import os
import signal
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from fault_support import (
    CONNECTIONS,
    SOME_REQUESTS,
    Subject,
    assert_serves_accelerated,
    each_of,
    wait_for_complaint,
)

from bench import recipes
from bench.content import SMALL_PAGE
from bench.paths import BUILD
from bench.recipes import page_server
from bench.server import wait_until
from bench.soak.cases import BORROWING, FERRY_OPTIONS
from bench.traffic import echoes, files

PAGE = files(SMALL_PAGE, connections=CONNECTIONS)
BUILT = BUILD / "tests/bin"
SOURCES = Path(__file__).parent / "programs"


def restless(name, *command):
    return Subject(name, page_server(*map(str, command)), PAGE, "opens_saved")


def with_threads(subject):
    return replace(
        subject,
        name=f"{subject.name}-threads",
        saving="thread_switches",
        options=FERRY_OPTIONS,
        variables=BORROWING,
    )


JAVA = restless("java", "java", "-Xss256k", "-cp", BUILT / "restless.jar", "Restless")
NODE = restless("node", "node", SOURCES / "restless.js")
GO = restless("go", BUILT / "restless-go")
CGO = restless("cgo", BUILT / "restless-cgo")
RUST = restless("rust", BUILT / "restless-rust")
STATIC = Subject("static", recipes.STATIC_ECHO, echoes(), "")


def wait_for_rounds(served, load):
    def rounds():
        load.wait_for_more(100)
        return served.server.output().splitlines().count("round")

    goal = rounds() + 2
    wait_until(lambda: rounds() >= goal, "the server has made its rounds")


def assert_only_passes_calls(served):
    process = served.process(served.server.pid)
    assert process["reason"] == "generated_code"
    assert process["counters"]["sends_held"] == process["counters"]["thread_switches"] == 0


def test_java_keeps_its_signals_and_tools(start):
    served = start(JAVA)
    with served.under_load(PAGE, SOME_REQUESTS) as load:
        wait_for_rounds(served, load)
        os.kill(served.server.pid, signal.SIGQUIT)
        wait_for_complaint(served, "Full thread dump")
        threads = subprocess.check_output(["jcmd", str(served.server.pid), "Thread.print"])
        assert b"Restless.main" in threads
        wait_for_rounds(served, load)
    assert_only_passes_calls(served)
    served.server.launched.terminate()
    assert served.server.launched.wait(30) == 128 + signal.SIGTERM


@each_of(NODE, with_threads(NODE))
def test_node_keeps_its_workers_children_and_traps(start, subject):
    served = start(subject)
    with served.under_load(PAGE, SOME_REQUESTS) as load:
        wait_for_rounds(served, load)
    assert_only_passes_calls(served)


@pytest.mark.parametrize(
    ("subject", "reason"),
    [(GO, "go_binary"), (CGO, "uncaught_site"), (STATIC, "static_binary")],
    ids=str,
)
def test_go_and_static_servers_run_natively(start, subject, reason):
    served = start(subject)
    with served.under_load(subject.traffic, SOME_REQUESTS) as load:
        if subject is not STATIC:
            wait_for_rounds(served, load)
    process = served.process(served.server.pid)
    assert (process["state"], process["reason"]) == ("native", reason)


def test_rust_has_its_sends_joined(start):
    """Unlike the restless one, which shares its connections with each child that it starts."""
    subject = Subject("rust", recipes.RUST, PAGE, "sends_joined")
    assert_serves_accelerated(start(subject), subject)


@pytest.mark.parametrize("overflow", ["without_calls", "with_calls"])
@each_of(RUST, with_threads(RUST))
def test_rust_gains_and_reports_a_stack_overflow(start, subject, overflow):
    served = start(subject, ["prlimit", "--core=0"])
    with served.under_load(PAGE, SOME_REQUESTS) as load:
        wait_for_rounds(served, load)
        served.wait_for_rise(subject.saving, load)
    assert served.process(served.server.pid)["state"] == "on"
    (served.server.folder / "overflow").symlink_to(overflow)
    assert served.server.launched.wait(30) == -signal.SIGABRT
    assert "has overflowed its stack" in served.server.output()
