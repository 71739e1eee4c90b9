"""`ferry stat`, `off` and `on`."""

import os
import shutil
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from cli_support import NOBODY, assert_refused, call, needs_root, script, started

MANY = 50_000  # far more calls than Python makes by itself
COMMANDS = ["stat", "off", "on"]


class Family:
    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.ask("0")

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline().strip()
        assert answer
        return int(answer) if answer.isdigit() else None


@contextmanager
def family_under(*prefix):
    with started(*prefix, *script("family.py")) as process:
        yield Family(process)


@pytest.fixture
def family(ferry):
    with family_under(*ferry.run()) as members:
        yield members


def batches(counters):
    return counters["calls"] // MANY


def summary(report):
    """The batches of calls in each live process, in the past, and in all."""
    live = [batches(process["counters"]) for process in report["processes"]]
    return live, batches(report["past"]), batches(report["totals"])


def states(ferry, pid):
    return [process["state"] for process in ferry.stat(pid)["processes"]]


def overwrite_control(pid, offset, data):
    """Does to the control block what a stray pointer in the program might."""
    with open(f"/proc/{pid}/mem", "r+b", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            if " rw" in line and line.endswith("libferry-preload.so"):
                start, end = (int(bound, 16) for bound in line.split()[0].split("-"))
                at = os.pread(memory.fileno(), end - start, start).find(b"FERRYCTL")
                if at >= 0:
                    os.pwrite(memory.fileno(), data, start + at + offset)
                    return
    pytest.fail("no control block")


def test_json_shape(ferry, family):
    family.ask(f"past_worker({MANY}, killed=False)")
    worker = family.ask("worker(1)")
    report = ferry.stat(family.pid)
    assert list(report) == ["version", "pid", "totals", "past", "processes"]
    assert (report["version"], report["pid"]) == (1, family.pid)
    assert [process["pid"] for process in report["processes"]] == [family.pid, worker]
    first = report["processes"][0]
    assert list(first) == ["pid", "name", "state", "engine", "reason", "counters"]
    assert (first["state"], first["reason"]) == ("on", None)
    for name, total in report["totals"].items():
        live = sum(process["counters"][name] for process in report["processes"])
        assert total == report["past"][name] + live


@pytest.mark.parametrize("killed", [False, True])
def test_past_workers_count_once(ferry, family, killed):
    family.ask(f"work({MANY}), worker({2 * MANY}), past_worker({4 * MANY}, {killed})")
    assert summary(ferry.stat(family.pid)) == ([1, 2], 4, 7)


def test_past_threads_count(ferry, family):
    family.ask(f"past_thread({MANY})")
    assert batches(ferry.stat(family.pid)["totals"]) == 1


def test_worker_has_neither_the_past_nor_its_siblings(ferry, family):
    family.ask(f"work({MANY}), worker({2 * MANY}), past_worker({4 * MANY}, True)")
    worker = family.ask(f"worker({MANY})")
    assert summary(ferry.stat(worker)) == ([1], 0, 1)


def test_orphan_inherits_the_past_but_not_its_siblings(ferry, family):
    family.ask(f"work({MANY}), worker({2 * MANY})")
    orphan = family.ask(f"worker({4 * MANY})")
    family.process.kill()
    family.process.wait()
    assert summary(ferry.stat(orphan)) == ([4], 1, 5)


def test_family_below_a_native_parent(ferry):
    with family_under("sh", "-c", '"$@"; exit', "sh", *ferry.run()) as family:
        family.ask(f"work({MANY}), past_worker({2 * MANY}, False)")
        assert summary(ferry.stat(family.pid)) == ([0, 1], 2, 3)
        assert states(ferry, family.pid) == ["native", "on"]


@needs_root
def test_family_in_a_pid_namespace(ferry):
    if call("unshare", "--pid", "--fork", "true").returncode:
        pytest.skip("pid namespaces are not allowed")
    with family_under("unshare", "--pid", "--fork", *ferry.run()) as family:
        family.ask(f"work({MANY}), worker({2 * MANY}), past_worker({4 * MANY}, True)")
        assert summary(ferry.stat(family.pid)) == ([0, 1, 2], 4, 7)


def test_library_that_was_deleted(ferry, tmp_path):
    library = shutil.copy(ferry.library, tmp_path)
    with family_under("env", f"LD_PRELOAD={library}") as family:
        os.unlink(library)
        assert states(ferry, family.pid) == ["on"]


def test_static_program_has_its_reason(ferry):
    with started(ferry.program("cli_static")) as process:
        process.stdout.readline()
        [entry] = ferry.stat(process.pid)["processes"]
        assert (entry["state"], entry["reason"]) == ("native", "static_binary")
        assert "because it is statically linked" in call(ferry.command, "stat", process.pid).stdout


def test_name_cannot_command_the_terminal(ferry, family):
    family.ask(r"rename(b'\x1b[2J) Z 1\n\xff')")
    assert r"\x1b[2J) Z 1\x0a\xff" in call(ferry.command, "stat", family.pid).stdout
    assert ferry.stat(family.pid)["processes"][0]["name"] == "\x1b[2J) Z 1\n\ufffd"


def test_garbage_in_the_control_block(ferry, family):
    overwrite_control(family.pid, 24, b"\xff" * 24)  # from the reason to the family's address
    [entry] = ferry.stat(family.pid)["processes"]
    assert (entry["reason"], entry["engine"], entry["counters"]["calls"]) == ("unknown", "auto", 0)


def test_other_version_is_switched_but_not_read(ferry, family):
    overwrite_control(family.pid, 16, struct.pack("I", 999))
    assert_refused(call(ferry.command, "stat", family.pid), 1, "another version")
    assert call(ferry.command, "off", family.pid).stdout == "Ferry is off in 1 process.\n"
    overwrite_control(family.pid, 16, struct.pack("I", 1))
    assert states(ferry, family.pid) == ["off"]


@pytest.mark.parametrize("command", COMMANDS)
def test_process_without_ferry(ferry, command):
    with family_under() as family:
        assert_refused(call(ferry.command, command, family.pid), 1, "does not run under Ferry")


@pytest.mark.parametrize("command", COMMANDS)
def test_dead_process(ferry, command):
    with subprocess.Popen(["true"]) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert_refused(call(ferry.command, command, process.pid), 1, "no live process")
    assert_refused(call(ferry.command, command, process.pid), 1, "no live process")


@pytest.mark.parametrize("pid", ["nginx", "0", "1.5", "99999999999"])
def test_not_a_pid(ferry, pid):
    assert_refused(call(ferry.command, "stat", pid), 2, "not a process id")


@needs_root
@pytest.mark.parametrize("command", COMMANDS)
def test_other_user_is_refused(ferry, family, command):
    assert_refused(call(ferry.command, command, family.pid, **NOBODY), 1, "no permission")
    assert states(ferry, family.pid) == ["on"]


def test_off_and_on_reach_descendants_only(ferry, family):
    worker = family.ask("worker(0)")
    assert call(ferry.command, "off", family.pid).stdout == "Ferry is off in 2 processes.\n"
    assert states(ferry, family.pid) == ["off", "off"]
    assert f"`ferry on {worker}`" in call(ferry.command, "stat", worker).stdout
    assert call(ferry.command, "on", worker).stdout == "Ferry is on in 1 process.\n"
    assert states(ferry, family.pid) == ["off", "on"]


def test_start_off(ferry):
    with family_under(*ferry.run("--start", "off")) as family:
        assert states(ferry, family.pid) == ["off"]


def test_off_while_the_process_forks(ferry, family):
    with started(ferry.command, "off", family.pid) as switch:
        family.ask("fork_steadily(60)")
        assert switch.wait() == 0
    assert states(ferry, family.pid) == ["off"] * 61
