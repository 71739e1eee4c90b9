"""What the folders of lit tests share."""

import os
import subprocess
import sys
from pathlib import Path

LIT = "/usr/lib/llvm-19/build/utils/lit/lit.py"
VERIFIER = "-fverify-intermediate-code -Xclang -llvm-verify-each"
BUILD = Path(os.environ.get("BUILD", Path(__file__).parents[2] / "build")).resolve()


def configure(config, lit_config, folder, test_format):
    config.name = folder.parent.name
    config.test_format = test_format
    config.suffixes = [".c", ".cpp"]
    config.test_source_root = str(folder)
    config.test_exec_root = lit_config.params.get("output", str(BUILD / "lit" / config.name))
    config.environment["PATH"] = "/usr/lib/llvm-19/bin:" + os.environ["PATH"]
    config.environment["FILECHECK_OPTS"] = "--dump-input=never"


def assert_all_pass(folder, build, output):
    result = subprocess.run(
        [sys.executable, LIT, "-v", "-j2", f"-Doutput={output}", folder],
        env=os.environ | {"BUILD": str(build)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("PASS: ") == len([*folder.glob("*.c"), *folder.glob("*.cpp")])
