"""Runs existing tests on builds with sanitizers."""
