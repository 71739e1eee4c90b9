"""Programs that meet signals, threads, other processes and mappings in the middle of a cluster."""

import re
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent.parent
SOURCES = sorted((TESTS / "cluster/scenarios").glob("*.c"))
CASES = [name for path in SOURCES for name in re.findall(r"^CASE\((\w+)", path.read_text(), re.M)]
# The plain build is the control. With exceptions, a cancellation unwinds through the runtime.
BUILDS = {"plain": [], "clustered": ["--cluster"], "exceptions": ["--cluster", "-fexceptions"]}


@pytest.fixture(scope="module", params=BUILDS)
def program(request, ferry, tmp_path_factory):
    path = tmp_path_factory.mktemp("scenarios") / request.param
    flags = [*BUILDS[request.param], "-O2", "-pthread", "-D_GNU_SOURCE", f"-I{TESTS}"]
    sources = [*SOURCES, TESTS / "support/check.c"]
    subprocess.run([ferry.command, "cc", *flags, *sources, "-o", path], check=True)
    return path


@pytest.mark.parametrize("case", CASES)
def test_scenario(program, case, tmp_path):
    merged_calls = int(subprocess.check_output([program, case], cwd=tmp_path, timeout=30))

    assert (merged_calls > 0) == (program.name != "plain")
