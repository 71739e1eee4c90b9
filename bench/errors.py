"""The one error that the benchmark reports without a traceback."""


class BenchError(Exception):
    """A server or a load failed, so there are no figures to report."""
