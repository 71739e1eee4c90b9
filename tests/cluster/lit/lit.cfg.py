"""Run by test_lit.py, or with `lit.py -v tests/cluster/lit`."""

# ruff: noqa: F821 (lit provides `config`)
import runpy
from pathlib import Path

import lit.formats

HERE = Path(__file__).parent
suite = runpy.run_path(HERE.parents[1] / "support/lit_suite.py")
suite["configure"](config, lit_config, HERE, lit.formats.ShTest())
build, verifier = suite["BUILD"], suite["VERIFIER"]
plugin = build / "lib/libferry-plugin.so"
clang = f"clang -O2 -D_GNU_SOURCE -fpass-plugin='{plugin}' {verifier}"
remarks = "-Rpass=ferry -Rpass-missed=ferry"

config.substitutions += [
    # Prints the IR. It fails unless the remarks are just those that the source expects.
    ("%cluster", f"{clang} {remarks} -Wno-unused-result -Xclang -verify -S -emit-llvm -o -"),
    ("%clang", clang),
    ("%opt", f"opt -load-pass-plugin='{plugin}' -passes=ferry-cluster,verify -S"),
    ("%runtime", f"'{build}/lib/libferry-compiled.a'"),
]
