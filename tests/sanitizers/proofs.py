"""The files that the other tests run do have the sanitizer."""

import os
import subprocess
from pathlib import Path

import pytest

KIND = os.environ["SANITIZE"]
LIBRARIES = ["lib/libferry-preload.so", "lib/libferry.so", "lib/libferry-compiled.a"]
FILES_AND_CHECKS = {
    "trap": (LIBRARIES[:1], ["ud2"]),
    "command": (["bin/ferry"], ["__asan_report_load8", "__ubsan_handle_type_mismatch_v1_abort"]),
    "address": (LIBRARIES, ["__asan_report_load8", "__ubsan_handle_type_mismatch_v1_abort"]),
    "thread": (LIBRARIES, ["__tsan_read8", "__tsan_write8"]),
}
FILES, CHECKS = FILES_AND_CHECKS[KIND]


@pytest.mark.parametrize("file", FILES)
def test_code_is_full_of_checks(ferry, file):
    code = subprocess.check_output(["objdump", "--disassemble", "--reloc", ferry.root / file])
    for check in CHECKS:
        assert code.count(check.encode()) > 20, check


FAULTS = {
    "address": {"overrun": "heap-buffer-overflow", "misalignment": "misaligned address"},
    "thread": {"race": "data race"},
}.get(KIND, {})


@pytest.mark.parametrize("fault", FAULTS)
def test_planted_fault_is_reported(ferry, fault, tmp_path):
    source = Path(__file__).with_name("planted.c")
    subprocess.run([ferry.command, "cc", source, "-o", tmp_path / "planted"], check=True)
    result = subprocess.run([tmp_path / "planted", fault], env={}, capture_output=True, text=True)
    assert result.returncode != 0
    assert FAULTS[fault] in result.stderr
    assert "libferry.so" in result.stderr or "runtime/api/multicall" in result.stderr
