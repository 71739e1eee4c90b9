"""Ferry follows exec, and the new program sees the environment that it was given."""

import os
import shutil
import subprocess
import sys

import pytest

SHOW_PRELOADED = "grep -c libferry-preload /proc/$$/maps >/dev/null && echo preloaded"
LOCK_AND_EXEC = """
import fcntl, os, sys
executable = os.open(sys.argv[1], os.O_RDONLY)
os.set_inheritable(executable, True)
fcntl.lockf(executable, fcntl.LOCK_SH)
os.execv(sys.argv[1], sys.argv[1:])
"""


def output_of(*command, env=None):
    result = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize("given", [[], ["A=1"], ["A=1", "LD_PRELOAD=libm.so.6"]])
@pytest.mark.parametrize("options", [[], ["--engine=ring"], ["--engine=ring", "--disable=cork"]])
def test_a_cleared_environment_stays_cleared(ferry, given, options):
    cleared = [*ferry.run(*options), "env", "-i", *given]
    assert output_of(*cleared, "/usr/bin/env").split() == given
    assert output_of(*cleared, "/bin/sh", "-c", SHOW_PRELOADED) == "preloaded\n"


def test_settings_survive_a_cleared_environment(ferry):
    script = f"{ferry.command} stat --json $$; true"
    stat = output_of(*ferry.run("--start=off"), "env", "-i", "/bin/sh", "-c", script)
    assert '"state":"off"' in "".join(stat.split())


def test_a_posix_lock_on_the_executable_survives_exec(ferry, tmp_path):
    program = shutil.copy("/bin/cat", tmp_path)
    locks = output_of(*ferry.run(), sys.executable, "-c", LOCK_AND_EXEC, program, "/proc/locks")
    assert f":{os.stat(program).st_ino} 0 EOF" in locks


def test_a_filter_that_kills_clone_does_not_kill_the_next_program(ferry):
    command = [ferry.program("refuse"), "clone", "kill", "echo", "hello"]
    assert output_of(*ferry.run(), *command) == "hello\n"


def test_the_first_process_of_a_pid_namespace_is_the_programs_own(ferry):
    """Under a filter, Ferry tries its calls in a child, whose end would close the namespace."""
    confined = [ferry.program("refuse"), "io_uring", "EPERM", *ferry.run()]
    shell = ["sh", "-c", "sh -c 'echo $$'; true"]
    assert output_of(*confined, "unshare", "--map-root-user", "--pid", *shell) == "1\n"


def test_blocked_and_ignored_fault_signals_are_inherited(ferry):
    command = ["env", "--block-signal=SEGV", "--ignore-signal=BUS"]
    command += ["env", "busybox", "grep", "^Sig[BI]", "/proc/self/status"]
    assert output_of(*ferry.run(), *command) == output_of(*command)


def test_a_bad_variable_without_the_command_leaves_the_program_native(ferry):
    env = os.environ | {"LD_PRELOAD": ferry.library, "FERRY_ENGINE": "fast"}
    stat = output_of("sh", "-c", f"{ferry.command} stat --json $$; true", env=env)
    assert '"reason":"invalid_setting"' in "".join(stat.split())
