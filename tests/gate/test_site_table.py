"""The table of glibc's sites is used where it is right, and ignored otherwise."""

import shutil
import subprocess

import pytest

HEADER_BYTES = 24


@pytest.fixture
def library(ferry, tmp_path):
    """A copy, with a table that is written anew."""
    copy = shutil.copy(ferry.library, tmp_path)
    subprocess.run([ferry.root / "lib/ferry/ferry-sites", copy], check=True)
    return copy


def modules_known(ferry, library):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen("/bin/cat", env={"LD_PRELOAD": library}, bufsize=0, **pipes) as cat:
        cat.stdin.write(b".")
        assert cat.stdout.read(1) == b"."
        [process] = ferry.stat(cat.pid)["processes"]
    assert (process["state"], cat.returncode) == ("on", 0)
    assert process["counters"]["calls"] > 0
    return process["counters"]["modules_known"]


def flipped(table, at):
    return table[:at] + bytes([table[at] ^ 1]) + table[at + 1 :]


def test_the_build_has_one_for_libc_and_the_loader(ferry):
    assert modules_known(ferry, ferry.library) == 2


@pytest.mark.parametrize(
    ("damage", "known"),
    [
        pytest.param(lambda table: table, 2, id="whole"),
        pytest.param(lambda table: b"", 0, id="empty"),
        pytest.param(lambda table: table[:-1], 1, id="cut"),
        pytest.param(lambda table: flipped(table, 8), 1, id="other code"),
        pytest.param(lambda table: flipped(table, HEADER_BYTES), 1, id="other site"),
        pytest.param(lambda table: flipped(table, HEADER_BYTES - 1), 0, id="huge count"),
    ],
)
def test_only_a_right_record_counts(ferry, library, tmp_path, damage, known):
    table = tmp_path / "libferry-preload.so.sites"
    table.write_bytes(damage(table.read_bytes()))
    assert modules_known(ferry, library) == known
