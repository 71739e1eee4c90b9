"""The cases of tests/polling, built anew: CMake's build of them has no sanitizer."""

import pytest
from interrupts.interrupt_support import HARNESS, HERE, assert_cases_pass
from interrupts.interrupt_support import cc as cc

TESTS = HERE.parent
SUPPORT = [
    TESTS / f"support/{name}.c"
    for name in ("board", "clock", "sockets", "tasks", "text_files", "threads")
]


@pytest.mark.parametrize("topic", ["delegation", "driven"])
def test_cases(cc, topic):
    source = TESTS / f"polling/{topic}.c"
    cc(f"-O2 -g -I{TESTS.parent}", source, *HARNESS, *SUPPORT)
    assert_cases_pass([source], "./a.out")
