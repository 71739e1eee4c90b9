"""Once Ferry has started, no system call gets past the gate. strace is the witness."""

import os
import signal

import pytest
from everyday_programs import COMMANDS, run_in_empty_folder
from served import EAGER, Served
from witness import Evidence, strace_prefix

from bench import recipes
from bench.content import MIXED_FILES
from bench.processes import session_members
from bench.server import running
from bench.traffic import files, memcached_get, redis_get

SERVERS = {
    "nginx": (recipes.nginx(), files(*MIXED_FILES[:50])),
    "nginx-tls": (recipes.nginx("tls"), files(*MIXED_FILES[:50], connections=5, tls=True)),
    "redis": (recipes.REDIS, redis_get()),
    "memcached": (recipes.MEMCACHED, memcached_get()),
}


def watched(ferry, folder, *variables):
    return strace_prefix(folder, f"LD_PRELOAD={ferry.library}", *EAGER, *variables)


def assert_nothing_escaped(evidence):
    assert evidence.programs_without_ferry == []
    assert evidence.escapes == {}
    assert evidence.tasks > 1


@pytest.mark.parametrize("name", SERVERS)
def test_server(ferry, engine, site, tmp_path, name):
    recipe, traffic = SERVERS[name]
    with running(recipe, site, watched(ferry, tmp_path, f"FERRY_ENGINE={engine}")) as server:
        Served(ferry, server, site).work(traffic, 500)
        [traced] = [each.pid for each in session_members(server.pid) if each.parent == server.pid]
        assert ferry.stat(traced)["totals"]["sends_held"] > 0
        os.kill(traced, signal.SIGTERM)
        assert server.launched.wait(30) == 0
    evidence = Evidence(tmp_path)
    assert_nothing_escaped(evidence)
    assert evidence.count("read", "recvfrom") >= 500


@pytest.mark.parametrize("name", COMMANDS)
def test_everyday_program(ferry, tmp_path, name):
    outcome = run_in_empty_folder([*watched(ferry, tmp_path), *COMMANDS[name]])
    assert outcome[1].endswith("finished\n"), outcome
    assert_nothing_escaped(Evidence(tmp_path))


def test_openmp_program(ferry, tmp_path):
    prefix = watched(ferry, tmp_path, "OMP_WAIT_POLICY=passive")
    assert run_in_empty_folder([*prefix, ferry.program("openmp-sum")]) == (0, "9990000\n", "")
    evidence = Evidence(tmp_path)
    assert_nothing_escaped(evidence)
    assert evidence.count("futex") > 20


def test_the_witness_sees_calls_from_libraries_without_ferry(ferry, tmp_path):
    prefix = strace_prefix(tmp_path, "OMP_WAIT_POLICY=passive")
    run_in_empty_folder([*prefix, ferry.program("openmp-sum")])
    evidence = Evidence(tmp_path)
    assert len(evidence.programs_without_ferry) == 1
    assert ("libc.so.6", "write") in evidence.escapes
    assert any(origin.startswith("libgomp") for origin, _ in evidence.escapes)
