"""The benchmark of the C API."""
