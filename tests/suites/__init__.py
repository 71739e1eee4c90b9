"""Runs other projects' test suites natively and under Ferry, and compares the outcomes."""
