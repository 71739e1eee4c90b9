"""Starts servers under Ferry, on each engine, with the benchmark's recipes."""

import contextlib
import ctypes
import errno

import pytest
from served import Served

from bench.server import running

SYS_IO_URING_SETUP = 425


def host_allows_io_uring():
    ctypes.CDLL(None, use_errno=True).syscall(SYS_IO_URING_SETUP, 1, None)
    return ctypes.get_errno() == errno.EFAULT


@pytest.fixture
def io_uring():
    if not host_allows_io_uring():
        pytest.skip("this host refuses io_uring")


@pytest.fixture(params=["direct", "ring"])
def engine(request):
    if request.param == "ring" and not host_allows_io_uring():
        pytest.skip("this host refuses io_uring")
    return request.param


@pytest.fixture
def serve(ferry, engine, site):
    """serve(recipe, variables, options) gives a Served, which is stopped after the test."""
    with contextlib.ExitStack() as stack:

        def start(recipe, variables=(), options=()):
            prefix = ["env", *variables, *ferry.run(f"--engine={engine}", *options)]
            server = stack.enter_context(running(recipe, site, prefix))
            stack.callback(lambda: print(server.output()))
            return Served(ferry, server, site)

        yield start
