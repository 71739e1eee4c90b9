"""Run by test_lit.py, or with `lit.py -v tests/cluster/lit`."""

# ruff: noqa: F821 (lit provides `config`)
import os
from pathlib import Path

import lit.formats

HERE = Path(__file__).parent
build = Path(os.environ.get("BUILD", HERE.parents[2] / "build")).resolve()
plugin = build / "lib/libferry-plugin.so"
verifier = "-fverify-intermediate-code -Xclang -llvm-verify-each"
clang = f"clang -O2 -D_GNU_SOURCE -fpass-plugin='{plugin}' {verifier}"
remarks = "-Rpass=ferry -Rpass-missed=ferry"

config.name = "cluster"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp"]
config.test_source_root = str(HERE)
config.test_exec_root = lit_config.params.get("output", str(build / "lit"))
config.environment["PATH"] = "/usr/lib/llvm-19/bin:" + os.environ["PATH"]
config.environment["FILECHECK_OPTS"] = "--dump-input=never"
config.substitutions += [
    # Prints the IR. It fails unless the remarks are just those that the source expects.
    ("%cluster", f"{clang} {remarks} -Wno-unused-result -Xclang -verify -S -emit-llvm -o -"),
    ("%clang", clang),
    ("%opt", f"opt -load-pass-plugin='{plugin}' -passes=ferry-cluster,verify -S"),
    ("%runtime", f"'{build}/lib/libferry-compiled.a'"),
]
