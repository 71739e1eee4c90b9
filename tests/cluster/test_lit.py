"""The pass's transformations and remarks, by the files in lit/."""

import sys

from build_support import HERE, succeed

LIT = "/usr/lib/llvm-19/build/utils/lit/lit.py"


def test_lit(ferry, tmp_path):
    words = ["-v", "-j2", f"-Doutput={tmp_path}", HERE / "lit"]
    result = succeed(sys.executable, LIT, *words, BUILD=str(ferry.root))
    sources = [*HERE.glob("lit/*.c"), *HERE.glob("lit/*.cpp")]
    assert result.stdout.count("PASS: ") == len(sources)
