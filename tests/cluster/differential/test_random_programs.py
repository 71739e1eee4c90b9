"""Random I/O functions do the same with and without `--cluster`.

DIFFERENTIAL_SEEDS names the seeds: one ("17") or a range ("1-500").
"""

import subprocess
from pathlib import Path

import pytest
from program_generator import generate
from support.seeds import chosen_seeds

HERE = Path(__file__).parent
TESTS = HERE.parent.parent
BUILDS = [
    ["-O2"],
    ["-O2", "-xc++"],
    ["-O2", "-g", "-D_FORTIFY_SOURCE=2", "-fPIC"],
    ["-O1", "-fexceptions"],
    ["-O3", "-fno-strict-aliasing"],
]


def run(*command, folder):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def harness(ferry, tmp_path_factory):
    folder = tmp_path_factory.mktemp("harness")
    sources = [*HERE.glob("*.c"), TESTS / "support/check.c"]
    run(ferry.command, "cc", "-O2", "-D_GNU_SOURCE", f"-I{TESTS}", "-c", *sources, folder=folder)
    return sorted(folder.glob("*.o"))


@pytest.mark.parametrize("seed", chosen_seeds("1-5"))
def test_both_builds_do_the_same(ferry, harness, seed, tmp_path):
    (tmp_path / "functions.c").write_text(generate(seed))
    plain = [ferry.command, "cc"]
    clustered = [*plain, "--cluster"]
    source = [*BUILDS[seed % len(BUILDS)], "-w", f"-I{HERE}", "-c", "functions.c"]
    verify = ["-fverify-intermediate-code"]
    run(*plain, *source, "-DTABLE=plain", "-o", "plain.o", folder=tmp_path)
    run(*clustered, *source, *verify, "-DTABLE=clustered", "-o", "clustered.o", folder=tmp_path)
    run(*clustered, *harness, "plain.o", "clustered.o", "-lstdc++", folder=tmp_path)

    *differences, summary = run("./a.out", str(seed), folder=tmp_path).splitlines()

    assert not differences, "\n".join(differences[:20])
    assert "=0" not in summary
