"""`ferry doctor`."""

import os
import platform
import shutil

import pytest
from cli_support import assert_weakens_nothing, call, findings


def test_healthy_host(ferry):
    result = call(ferry.command, "doctor")
    assert result.returncode == 0, result.stdout
    found = findings(result)
    assert found["Linux"] == ("ok", platform.release())
    assert found["glibc"] == ("ok", os.confstr("CS_GNU_LIBC_VERSION").split()[1])
    assert found["library"] == ("ok", ferry.library)
    assert found["trial run"][0] == "ok"
    assert result.stdout.splitlines()[-1].split()[:2] == ["ferry", "compare"]


def test_survives_a_filter_that_kills_for_the_ring(ferry):
    result = call(ferry.program("cli_confine"), "kill-ring", ferry.command, "doctor")
    assert result.returncode == 0, result.stdout
    assert findings(result)["io_uring"] == ("note", "the attempt is fatal")
    assert "auto picks direct" in findings(result)["engine"][1]


@pytest.mark.parametrize(
    ("rule", "topic"), [("deny-write-execute", "code rewriting"), ("kill-getsockopt", "seccomp")]
)
def test_confinement_is_a_problem(ferry, rule, topic):
    result = call(ferry.program("cli_confine"), rule, ferry.command, "doctor")
    assert (result.returncode, findings(result)[topic][0]) == (1, "problem")
    assert_weakens_nothing(result)


def test_missing_then_broken_library(ferry, tmp_path):
    shutil.copytree(ferry.root / "bin", tmp_path / "bin")
    result = call(tmp_path / "bin/ferry", "doctor")
    assert (result.returncode, findings(result)["library"][0]) == (1, "problem")

    (tmp_path / "lib").mkdir(mode=0o700)
    (tmp_path / "lib/libferry-preload.so").touch()
    result = call(tmp_path / "bin/ferry", "doctor")
    assert findings(result)["library"][0] == "note"
    assert (result.returncode, findings(result)["trial run"][0]) == (1, "problem")
