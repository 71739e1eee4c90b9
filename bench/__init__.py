"""Measures servers with and without Ferry. See docs/benchmarks.md."""
