"""No path runs for ever without a probe, however the program is built."""

import pytest
from interrupt_support import HARNESS, PROGRAMS, assert_cases_pass
from interrupt_support import cc as cc

SHAPES = [PROGRAMS / "shapes.c", PROGRAMS / "shapes.cpp"]


@pytest.mark.parametrize(
    "options",
    [
        "-O0 -g",
        "-O2 -static",
        "-O3 -g -fPIC -ffunction-sections -Wl,--gc-sections",
        "-Os -fno-pie -no-pie --cluster",
        "-O2 -flto",
        "-O2 -flto=thin",
        "-O0 -flto=thin",
    ],
)
def test_every_shape_is_interrupted(cc, options):
    cc(f"{options} -lstdc++", *SHAPES, *HARNESS)
    assert_cases_pass(SHAPES, "./a.out")
