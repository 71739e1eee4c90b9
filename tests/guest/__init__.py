"""Runs the tests on systems other than the host's: see docs/platforms.md."""
