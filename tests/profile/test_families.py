"""Threads, children and new programs: each is followed, or else listed as a gap."""

import os
import shutil
import subprocess

import pytest
from profile_support import HERE, needs_root, python

PYTHON = os.path.realpath(python("")[0])


def test_edges_never_cross_threads(profiler):
    script = """
import threading
turn = threading.Barrier(2)
def work(call):
    for _ in range(100):
        call(0)
        turn.wait()
other = threading.Thread(target=work, args=[os.getpgid])
other.start()
work(os.getsid)
other.join()
"""
    profile = profiler.record(*python(script))
    [main], [other] = profile.threads_with("getsid"), profile.threads_with("getpgid")
    assert main["tid"] == main["pid"] == other["pid"] != other["tid"]
    assert profile.total("getsid") == profile.total("getpgid") == 100
    for thread in main, other:
        # A graph is one walk: it leaves each node as often as it comes to it, but for the last.
        arrivals = profile.tally(lambda edge: edge["to"], threads=[thread])
        departures = profile.tally(lambda edge: edge["from"], threads=[thread])
        assert departures - arrivals == {None: 1}
        assert (arrivals - departures).total() == 1


def test_a_forked_child_has_a_graph_of_its_own(profiler):
    profile = profiler.record(*python("os.getsid(0)\nos.wait() if os.fork() else os.getpgid(0)"))
    [parent], [child] = profile.threads_with("getsid"), profile.threads_with("getpgid")
    assert parent["pid"] != child["pid"] == child["tid"]
    assert parent["program"] == child["program"] == PYTHON
    assert profile.threads_with("clone") == [parent]
    assert (profile.total("clone"), profile.total("exit_group")) == (1, 2)


def test_exec_begins_a_new_graph_even_with_an_empty_environment(profiler):
    profile = profiler.record(*python("os.execve('/bin/sync', ['sync', '.'], {})"))
    [old], [new] = profile.threads_with("execve"), profile.threads_with("fsync")
    assert old["pid"] == new["pid"]
    assert (old["program"], new["program"]) == (PYTHON, os.path.realpath("/bin/sync"))


def test_a_failing_exec_is_an_error(profiler):
    script = """
for _ in range(300):
    try:
        os.execv('missing', ['missing'])
    except FileNotFoundError:
        os.getsid(0)
"""
    profile = profiler.record(*python(script))
    assert profile.total("getsid") == profile.total("execve") == 300
    # If the profiler looks during an exec, it takes that for the thread's end.
    assert profile.errors("execve") == {"ENOENT": 300 - (len(profile["threads"]) - 1)}
    assert profile["gaps"] == []


@needs_root
def test_a_change_of_user_before_exec(profiler):
    profile = profiler.record(*python("os.setuid(65534); os.execv('/bin/sync', ['sync', '/'])"))
    assert profile.total("fsync") == 1
    assert profile["gaps"] == []


def test_a_daemon_is_followed_to_its_end(profiler):
    script = """
if os.fork():
    os._exit(0)
os.setsid()
if os.fork():
    os._exit(0)
os.read(0, 1)
os.getsid(0)
"""
    with profiler.started(*python(script)) as process:
        assert "has left processes running" in process.stderr.readline()
        process.communicate(timeout=30)
    assert process.returncode == 0
    assert profiler.profile().total("getsid") == 1


@pytest.mark.parametrize(("kind", "count"), [("threads", 5000), ("processes", 2000)])
def test_a_crowd_leaves_a_small_file(ferry, profiler, kind, count):
    profile = profiler.record(ferry.program("profile_crowd"), kind, str(count))
    assert profile.total("getsid") == count
    assert sum(thread["count"] for thread in profile["threads"]) == count + 1
    assert len(profile["threads"]) == 257
    assert len(profile.text) < 300_000


@pytest.fixture(params=["static", "go", "strict"])
def unrecordable(request, ferry, tmp_path):
    """A program, and the reason."""
    if request.param == "static":
        return shutil.copy(ferry.program("cli_static"), tmp_path), "it is statically linked"
    if request.param == "strict":
        return ferry.program("profile_strict"), "it has sandboxed itself"
    subprocess.run(["go", "build", HERE.parent / "strace/marks.go"], cwd=tmp_path, check=True)
    return str(tmp_path / "marks"), "it is a Go program"


def test_gaps_are_listed_once(profiler, unrecordable):
    program, reason = unrecordable
    for command in [program], ["sh", "-ec", '"$0"; "$0"; "$0"', program]:
        assert profiler.record(*command)["gaps"] == [{"program": program, "reason": reason}]


def test_calls_before_a_sandbox_are_kept(ferry, profiler):
    assert profiler.run(ferry.program("profile_strict")).stdout == "confined\n"
    assert profiler.profile().total("getsid") == 1


@pytest.mark.parametrize("pattern", ["0", "1", "255", "random"])
def test_scribbling_harms_neither_the_profiler_nor_relatives(ferry, profiler, pattern):
    script = f"""
import subprocess, threading
subprocess.run(['{ferry.program("profile_scribbler")}', '{pattern}'], check=True)
time.sleep(0.12)  # the profiler looks
thread = threading.Thread(target=subprocess.run, args=[['echo', 'unharmed']])
thread.start()
thread.join()
sys.exit(7)
"""
    result = profiler.run(*python(script))
    assert (result.returncode, result.stdout) == (7, "unharmed\n"), result.stderr
    assert profiler.report()["ending"] == "exited with status 7"
    assert len(profiler.profile().text) < 300_000
    assert [gap["reason"] for gap in profiler.profile()["gaps"]] == [
        "it overwrote the profiler's memory"
    ]


@needs_root
def test_scribbling_does_not_lead_the_profiler_into_a_full_file_system(ferry, profiler):
    mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=8M none /dev/shm && "$@"']
    if subprocess.run([*mount, "sh", "true"]).returncode != 0:
        pytest.skip("this host refuses mounts")
    result = profiler.run(ferry.program("profile_scribbler"), "random", launcher=[*mount, "sh"])
    assert result.returncode == 0, result.stderr
    assert profiler.profile()["ending"] == "exited with status 0"
