"""Ferry follows exec, and the new program sees the environment that it was given."""

import os
import subprocess

import pytest

SHOW_PRELOADED = "grep -c libferry-preload /proc/$$/maps >/dev/null && echo preloaded"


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


def test_a_musl_child_runs_natively_and_silently(ferry, tmp_path):
    source = tmp_path / "hello.c"
    source.write_text('int puts(const char *); int main(void) { puts("hello"); }')
    subprocess.run(["musl-gcc", source, "-o", tmp_path / "hello"], check=True)
    assert output_of(*ferry.run(), "env", str(tmp_path / "hello")) == "hello\n"


def test_blocked_and_ignored_fault_signals_are_inherited(ferry):
    command = ["env", "--block-signal=SEGV", "--ignore-signal=BUS"]
    command += ["env", "busybox", "grep", "^Sig[BI]", "/proc/self/status"]
    assert output_of(*ferry.run(), *command) == output_of(*command)


def test_a_bad_variable_is_refused_without_the_command(ferry):
    env = os.environ | {"LD_PRELOAD": ferry.library, "FERRY_ENGINE": "fast"}
    result = subprocess.run(["true"], env=env, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert result.stderr == "ferry: FERRY_ENGINE must be auto, direct or ring\n"
