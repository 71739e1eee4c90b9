"""The pass's transformations and remarks, by the files in lit/."""

from pathlib import Path

from support.lit_suite import assert_all_pass


def test_lit(ferry, tmp_path):
    assert_all_pass(Path(__file__).parent / "lit", ferry.root, tmp_path)
