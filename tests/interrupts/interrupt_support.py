"""Building the sources in programs/ with probes, and running their cases."""

import re
from pathlib import Path

import pytest
from cluster.build_support import succeed

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE / "programs"
HARNESS = [PROGRAMS / "cases.c", HERE.parent / "support/check.c"]


@pytest.fixture
def cc(ferry, tmp_path, monkeypatch):
    """Compiles in an empty folder, which must succeed without a word."""
    monkeypatch.chdir(tmp_path)

    def run(options, *files):
        words = ["--interrupts", "-D_GNU_SOURCE", f"-I{HERE.parent}", "-fverify-intermediate-code"]
        assert succeed(ferry.command, "cc", *words, *files, *options.split()).stderr == ""

    return run


def assert_cases_pass(sources, *command):
    text = "".join(source.read_text() for source in sources)
    names = re.findall(r"^(?:CASE|SHAPE)\w*\((?:\w+, )?(\w+)\)", text, re.MULTILINE)
    assert sorted(succeed(*command).stdout.split()) == sorted(names)
