"""A recorded program behaves as it does natively, and any ending leaves a profile."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from profile_support import Profile, python

from bench.server import wait_until

# It tells its pid once it has made its mark.
WAITER = "os.getsid(0); print(os.getpid(), flush=True); os.read(0, 1)"


def test_streams_and_status(profiler):
    command = ["sh", "-c", "cat; echo complaint >&2; exit 42"]
    result = profiler.run(*command, input="some\ninput")
    assert (result.returncode, result.stdout) == (42, "some\ninput")
    assert result.stderr.startswith("complaint\nferry: recorded ")
    profile = profiler.profile()
    assert (profile["command"], profile["ending"]) == (command, "exited with status 42")


@pytest.mark.parametrize(
    "signals", [[], ["--block-signal=USR1,TERM,SEGV", "--ignore-signal=INT,CHLD,PIPE,BUS"]]
)
def test_blocked_and_ignored_signals_are_inherited(profiler, signals):
    launcher = ["env", *signals]
    command = ["env", "--list-signal-handling", "true"]
    native = subprocess.run([*launcher, *command], capture_output=True, text=True, check=True)
    result = profiler.run(*command, launcher=launcher)
    assert result.returncode == 0
    assert result.stderr.splitlines()[:-1] == native.stderr.splitlines()
    assert len(native.stderr.splitlines()) >= 7 * bool(signals)


@pytest.mark.parametrize("redirection", ["", "7</dev/null", "<&-", "<&- 2>&-"])
def test_the_same_descriptors_are_open(profiler, redirection):
    launcher = ["sh", "-c", f'exec "$@" {redirection}', "sh"]
    command = ["ls", "/proc/self/fd"]
    native = subprocess.check_output([*launcher, *command], input="", text=True)
    assert profiler.run(*command, launcher=launcher).stdout == native
    assert profiler.report()["ending"] == "exited with status 0"


def assert_ended_by(fatal, status, profiler):
    assert status == -fatal
    assert profiler.profile().total("getsid") == 1
    assert profiler.report()["ending"] == f"killed by {fatal.name}"


@pytest.mark.parametrize(
    ("fatal", "crash"),
    [
        (signal.SIGSEGV, "import ctypes; ctypes.string_at(8)"),
        (signal.SIGABRT, "os.abort()"),
        (signal.SIGKILL, "os.kill(os.getpid(), 9)"),
    ],
)
def test_a_crash(profiler, fatal, crash):
    result = profiler.run(*python(f"os.getsid(0); {crash}"), launcher=["prlimit", "--core=0"])
    assert_ended_by(fatal, result.returncode, profiler)


def test_sigterm_is_passed_on(profiler):
    with profiler.started(*python(WAITER)) as process:
        process.stdout.readline()
        process.terminate()
        assert_ended_by(signal.SIGTERM, process.wait(30), profiler)


@pytest.fixture
def on_terminal():
    """The keyboard, and the arguments that start a command on its terminal."""
    keyboard, terminal = os.openpty()
    launcher = ["sh", "-c", f'exec env --default-signal "$@" <>{os.ttyname(terminal)}', "sh"]
    yield keyboard, {"launcher": launcher}
    os.close(terminal)
    os.close(keyboard)


def test_ctrl_c(profiler, on_terminal):
    keyboard, how = on_terminal
    script = f"import signal; signal.signal(signal.SIGINT, signal.SIG_DFL); {WAITER}"
    with profiler.started(*python(script), **how) as process:
        process.stdout.readline()
        os.write(keyboard, b"\x03")
        assert_ended_by(signal.SIGINT, process.wait(30), profiler)


def test_ctrl_c_comes_once_and_may_be_survived(profiler, on_terminal):
    keyboard, how = on_terminal
    script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
print(flush=True)
for _ in range(2):
    sent = signal.sigwaitinfo([signal.SIGINT, signal.SIGTERM])
    print(sent.si_signo, sent.si_pid, flush=True)
"""
    with profiler.started(*python(script), **how) as process:
        process.stdout.readline()
        os.write(keyboard, b"\x03")
        assert process.stdout.readline() == f"{signal.SIGINT} 0\n"
        process.terminate()
        assert process.stdout.readline() == f"{signal.SIGTERM} {process.pid}\n"
        assert process.wait(30) == 0
    assert profiler.profile().total("rt_sigtimedwait") == 2


def test_a_killed_profiler_leaves_a_draft_and_is_swept_up(profiler):
    script = f"import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); {WAITER}; print('on')"
    with profiler.started(*python(script)) as process:
        maps = Path(f"/proc/{int(process.stdout.readline())}/maps").read_text()
        [shared] = {Path(word) for word in maps.split() if word.startswith("/dev/shm/")}
        profiler.run("true", output="other")
        assert shared.exists()
        process.terminate()  # brings the next draft forward
        wait_until(lambda: profiler.profile().total("getsid"), "there is a draft")
        process.kill()
        assert process.communicate(timeout=30)[0] == "on\n"
    report = profiler.report()
    assert report["ending"] is None
    assert report["totals"]["calls"] > 0
    profiler.record("true")
    assert not shared.parent.exists()


@pytest.mark.parametrize(("command", "status"), [("missing", 127), ("./missing", 127), ("/", 126)])
def test_a_command_that_cannot_run_leaves_an_old_profile_alone(profiler, command, status):
    profiler.file.write_text("old")
    result = profiler.run(command)
    assert result.returncode == status
    assert command in result.stderr
    assert profiler.file.read_text() == "old"


@pytest.mark.parametrize("output", ["missing/profile", ".", "/proc/profile"])
def test_unwritable_output_is_refused_before_the_run(profiler, output):
    result = profiler.run("echo", "ran", output=output)
    assert (result.returncode, result.stdout) == (1, "")
    assert f"cannot write {output}" in result.stderr


def test_output_to_a_pipe(profiler):
    result = profiler.run("sync", ".", output="/dev/stdout")
    assert Profile(result.stdout).total("fsync") == 1


def test_output_to_a_redirected_stream_follows_what_is_there(profiler):
    with profiler.file.open("w") as file:
        assert profiler.run("echo", "first", output="/dev/stdout", stdout=file).returncode == 0
    first, second = profiler.file.read_text().splitlines()
    assert (first, Profile(second).total("write")) == ("first", 1)


def test_output_to_an_inherited_file(profiler):
    launcher = ["sh", "-c", 'exec "$@" 3>profile', "sh"]
    assert profiler.run("sync", ".", output="/dev/fd/3", launcher=launcher).returncode == 0
    assert profiler.profile().total("fsync") == 1


def test_output_to_a_fifo(profiler):
    os.mkfifo(profiler.file)
    with profiler.started("sync", ".") as process:
        assert profiler.profile().total("fsync") == 1
        assert process.wait(30) == 0
    assert profiler.file.is_fifo()


def test_ferry_on_cannot_accelerate_a_recorded_process(ferry, profiler):
    with profiler.started(*python(f"{WAITER}; os.getsid(0)")) as process:
        pid = int(process.stdout.readline())
        for switch in "off", "on":
            subprocess.run([ferry.command, switch, str(pid)])
        [entry] = ferry.stat(pid)["processes"]
        assert (entry["state"], entry["reason"]) == ("native", "profiled")
        process.communicate(timeout=30)
    assert profiler.profile().total("getsid") == 2
