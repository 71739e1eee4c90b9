"""Probes, strips and a handler that changes every register leave results as they were."""

from pathlib import Path

import pytest
from cluster.build_support import succeed
from interrupt_support import PROGRAMS
from interrupt_support import cc as cc
from loop_generator import program

LOOPS = 60
BUILDS = [
    "-O3",
    "-Os -fPIC",
    "-O2 -march=native",
    "-O2 -march=native -mprefer-vector-width=512",
    "-O2 -march=native -mno-avx512f",
]


@pytest.mark.parametrize(("seed", "options"), list(enumerate(BUILDS)))
def test_generated_loops(cc, ferry, seed, options):
    Path("loops.c").write_text(program(seed, LOOPS))
    succeed(ferry.command, "cc", "-c", "-O1", PROGRAMS / "clobber.c")
    succeed(ferry.command, "cc", "loops.c", "clobber.o", "-o", "plain")
    cc(f"{options} loops.c clobber.o")
    expected = succeed("./plain", "without probes").stdout.splitlines()
    assert len(expected) == LOOPS
    assert succeed("./a.out").stdout.splitlines() == expected
