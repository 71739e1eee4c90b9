"""Run by test_placement.py, or with `lit.py -v tests/interrupts/lit`."""

# ruff: noqa: F821 (lit provides `config`)
import runpy
from pathlib import Path

import lit.formats

HERE = Path(__file__).parent
suite = runpy.run_path(HERE.parents[1] / "support/lit_suite.py")
suite["configure"](config, lit_config, HERE, lit.formats.ShTest())
build, verifier = suite["BUILD"], suite["VERIFIER"]
cc = f"'{build}/bin/ferry' cc --interrupts {verifier}"

config.substitutions += [
    ("%ir", f"{cc} -fno-discard-value-names -S -emit-llvm -o -"),
    ("%assembly", f"{cc} -S -o -"),
    # Every probe must be one that the test names.
    ("%check", "FileCheck --implicit-check-not='call ferry_probe_'"),
]
