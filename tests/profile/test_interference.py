"""Neither the profiler nor the recorder gets in a program's way."""

import itertools
import os
import select
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from profile_support import Profile, python

from bench import processes
from bench.server import wait_until

# Real-time signals queue, so a second copy cannot hide. They also come in order of number.
COUNTED, LAST = signal.SIGRTMIN, signal.SIGRTMIN + 1
LISTENER = f"""
import signal
awaited = [signal.SIGUSR1, signal.SIGCONT, {COUNTED}, {LAST}]
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
def listen():
    print(os.getpid(), flush=True)
    while (number := signal.sigwaitinfo(awaited).si_signo) != {LAST}:
        print(number, flush=True)
"""
REPEATS = 20000  # as in awkward.c


def remaining_signals(process):
    process.send_signal(LAST)
    process.wait(30)
    assert process.returncode == 0
    return [int(line) for line in process.stdout]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("prelude", ["", "os.setpgid(0, 0)"])
def test_each_signal_comes_once(profiler, send, prelude):
    with profiler.started(*python(f"{LISTENER}{prelude}\nlisten()")) as process:
        process.stdout.readline()
        send(process.pid, signal.SIGUSR1)
        for _ in range(20):
            send(process.pid, COUNTED)
        assert remaining_signals(process) == [signal.SIGUSR1] + [COUNTED] * 20


@pytest.mark.parametrize(("target", "expected"), [("0", [COUNTED]), ("os.getppid()", [])])
def test_a_signal_from_the_program_does_not_come_back(profiler, target, expected):
    script = f"{LISTENER}os.kill({target}, {COUNTED})\nlisten()"
    with profiler.started(*python(script)) as process:
        process.stdout.readline()
        assert remaining_signals(process) == expected


def test_a_signal_by_name_is_passed_on(profiler):
    with profiler.started(*python(f"{LISTENER}listen()")) as process:
        process.stdout.readline()
        for member in processes.session_members(process.pid):
            names = [Path(f"/proc/{member.pid}/{file}").read_text() for file in ("comm", "cmdline")]
            if "ferry" in "".join(names):
                os.kill(member.pid, COUNTED)
        assert remaining_signals(process) == [COUNTED]


def await_stop(process):
    def look():
        return os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT)

    wait_until(look, "the profiler stops")
    return look().si_status


@pytest.mark.parametrize(
    ("stopped", "continued"),
    [("program", "program"), *itertools.product(["program", "group"], ["group", "profiler"])],
)
def test_a_stop_shows_and_ends(profiler, stopped, continued):
    with profiler.started(*python(f"{LISTENER}listen()")) as process:
        program = int(process.stdout.readline())
        targets = {"program": program, "group": -process.pid, "profiler": process.pid}
        os.kill(targets[stopped], signal.SIGSTOP)
        assert await_stop(process) == signal.SIGSTOP
        os.kill(targets[continued], signal.SIGCONT)
        assert int(process.stdout.readline()) == signal.SIGCONT
        assert remaining_signals(process) == []


def test_ctrl_z_stops_the_job(profiler):
    # A group whose parent is in another session would ignore it.
    shell = """
import signal, subprocess
job = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, process_group=0)
job.stdout.readline()
for _ in range(2):
    os.killpg(job.pid, signal.SIGTSTP)
    print(os.waitid(os.P_PID, job.pid, os.WSTOPPED).si_status)
    os.killpg(job.pid, signal.SIGCONT)
    print(int(job.stdout.readline()))
job.send_signal(signal.SIGRTMIN + 1)
sys.exit(job.wait())
"""
    launcher = ["env", "--default-signal", *python(shell)]
    result = profiler.run(*python(f"{LISTENER}listen()"), launcher=launcher)
    assert result.returncode == 0
    assert list(map(int, result.stdout.split())) == [signal.SIGTSTP, signal.SIGCONT] * 2


def has_hung_up(pipe):
    watch = select.poll()
    watch.register(pipe, 0)
    return bool(watch.poll(30_000))


def test_the_other_end_sees_a_pipe_closed(profiler):
    reader, writer = os.pipe()
    script = f"for fd in 0, 1, {writer}: os.close(fd)\ntime.sleep(60)"
    with profiler.started(*python(script), pass_fds=[writer]) as process, open(reader) as extra:
        os.close(writer)
        assert all(map(has_hung_up, [process.stdin, process.stdout, extra]))
        assert process.poll() is None


def test_output_to_an_inherited_pipe_that_the_program_closes(profiler):
    launcher = ["sh", "-c", 'exec "$@" 3>&1 >/dev/null', "sh"]
    command = python("os.close(3); os.getsid(0)")
    result = profiler.run(*command, output="/dev/fd/3", launcher=launcher)
    assert Profile(result.stdout).total("getsid") == 1


def threads_with_blocks(pid):
    """Reads `owners` of struct recording."""
    maps = Path(f"/proc/{pid}/maps").read_text()
    [shared] = {word for word in maps.split() if "/ferry-recording-" in word}
    with open(shared, "rb") as file:
        owners = struct.unpack("56x1024Q", file.read(56 + 1024 * 8))
    return len({owner // 4 for owner in owners if owner})


def test_killed_processes_make_room(profiler):
    # Under this limit there are only 256 blocks.
    script = """
for _ in range(6):
    for _ in range(100):
        if not os.fork():
            os.getsid(0)
            os.kill(os.getpid(), 9)
        os.wait()
    print(flush=True)
    os.read(0, 1)
"""
    with profiler.started("prlimit", f"--as={1 << 30}", *python(script)) as process:
        while process.stdout.readline():
            wait_until(lambda: threads_with_blocks(process.pid) < 100, "blocks are free")
            print(file=process.stdin, flush=True)
        assert process.wait(30) == 0
    profile = profiler.profile()
    assert (profile.total("getsid"), profile["lost_calls"]) == (600, 0)


def test_threads_that_an_exec_ends_make_room(profiler):
    script = """
import threading
ready = threading.Barrier(101)
for _ in range(100):
    threading.Thread(target=lambda: (os.getsid(0), ready.wait(), time.sleep(60))).start()
ready.wait()
os.execvp('sh', ['sh', '-c', 'echo; read line'])
"""
    with profiler.started(*python(script)) as process:
        process.stdout.readline()
        wait_until(lambda: threads_with_blocks(process.pid) <= 3, "blocks are free")
        process.communicate("\n", timeout=30)
    assert profiler.profile().total("getsid") == 100


def test_only_the_dead_are_gathered_in_a_pid_namespace(profiler):
    unshare = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if subprocess.run([*unshare, "true"]).returncode != 0:
        pytest.skip("this host refuses namespaces")
    # Outside, no thread has the ids of this one.
    script = """
import threading
def work():
    os.getsid(0)
    for _ in range(100):
        if not os.fork():
            os.kill(os.getpid(), 9)
        os.wait()
    print(flush=True)
    os.read(0, 1)
    os.getsid(0)
threading.Thread(target=work).start()
"""
    with profiler.started(*unshare, *python(script)) as process:
        process.stdout.readline()
        wait_until(lambda: threads_with_blocks(process.pid) < 100, "blocks are free")
        process.communicate(timeout=30)
    profile = profiler.profile()
    [thread] = profile.threads_with("getsid")
    assert (profile.counts([thread])["getsid"], thread["pid"], thread["tid"]) == (2, 1, 2)


@pytest.fixture
def awkward(ferry, profiler):
    def run(case):
        result = profiler.run(ferry.program("profile_awkward"), case)
        assert (result.returncode, result.stdout) == (0, "ok\n"), result.stderr
        return profiler.profile()

    return run


@pytest.mark.parametrize("case", ["filter_on_blocked_thread", "forbid_cycle_counter"])
def test_recording_ends_at_a_sandbox(awkward, case):
    assert [gap["reason"] for gap in awkward(case)["gaps"]] == ["it has sandboxed itself"]


def test_a_filter_that_kills_for_opening_to_write(awkward):
    assert awkward("exec_under_read_only_filter").total("vfork") == 1


def test_a_filter_that_kills_for_madvise(awkward):
    assert awkward("crowd_without_madvise").total("wait4") == 1100


def test_a_lock_on_the_program_outlasts_exec(awkward):
    assert awkward("lock_own_file").total("fcntl") == 2


def test_a_small_address_space_is_left_to_the_program(awkward):
    assert awkward("limit_address_space").total("getsid") == 1


@pytest.mark.parametrize(
    ("case", "call", "error", "count"),
    [("fail_to_fork", "clone", "EAGAIN", 10), ("fail_to_exec", "execve", "ENOENT", REPEATS)],
)
def test_failures_are_counted_as_such(awkward, case, call, error, count):
    profile = awkward(case)
    assert (profile.total(call), profile.errors(call)) == (count, {error: count})
    assert len(profile["threads"]) == 1


def test_a_fork_in_a_vfork_leaves_the_parents_counts_alone(awkward):
    profile = awkward("fork_in_vfork")
    assert (profile.total("getsid"), profile.total("getpgid")) == (REPEATS, 0)
    assert [gap["reason"] for gap in profile["gaps"]] == ["a child of its vfork has forked"]
