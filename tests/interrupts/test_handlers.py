"""<ferry/interrupt.h> and <ci_lib.h>."""

from interrupt_support import HARNESS, PROGRAMS, assert_cases_pass
from interrupt_support import cc as cc

API = [PROGRAMS / "api.c"]


def test_alone_and_under_ferry_run(cc, ferry):
    cc("-O2", *API, *HARNESS)
    assert_cases_pass(API, "./a.out")
    assert_cases_pass(API, *ferry.run(), "./a.out")
