"""Runs other projects' test suites natively and on carriers, and compares the outcomes."""
