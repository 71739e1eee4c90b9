"""Programs and libraries share a thread's handlers, whoever assembles and links them."""

from pathlib import Path

import pytest
from cli.cli_support import call
from cluster.build_support import succeed
from interrupt_support import PROGRAMS
from interrupt_support import cc as cc

LIBRARY = PROGRAMS / "library.c"
LINKED = PROGRAMS / "linked.c"


def ends(*command):
    return call("prlimit", "--cpu=2", *command).returncode == 0


@pytest.mark.parametrize("hiding", ["", "-Wl,--version-script=map"])
def test_shared_library(cc, hiding):
    Path("map").write_text("{ global: spin_in_library; local: *; };")
    cc(f"-O2 -fPIC -shared -Wl,-z,defs {hiding} -o library.so", LIBRARY)
    cc(f"-O2 {hiding} ./library.so", LINKED)
    assert ends("./a.out")
    succeed("cc", PROGRAMS / "loader.c", "-o", "loader")
    assert ends("./loader", "./library.so")


@pytest.mark.parametrize("options", ["-g -ffunction-sections", "-masm=intel -fPIC"])
def test_gnu_assembler(cc, options):
    cc(f"-O2 -S -fno-addrsig -fno-dwarf-directory-asm {options}", LIBRARY)
    succeed("as", "library.s", "-o", "library.o")
    cc(f"-O2 {options} library.o", LINKED)
    assert ends("./a.out")


def test_program_that_hides_its_budget_gets_a_new_one(cc):
    cc("-O2 -Wl,--exclude-libs,ALL,--wrap=ferry_interrupt_expire", PROGRAMS / "idle.c")
    assert ends("./a.out")
