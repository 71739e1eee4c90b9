"""Starts the subjects of fault_support.py."""

import contextlib

import pytest
from servers.served import Served

from bench.server import running


@pytest.fixture
def start(ferry, site):
    """Gives a Served, which is stopped after the test. `outside` goes in front of Ferry."""
    with contextlib.ExitStack() as stack:

        def start_subject(subject, outside=(), natively=False):
            launcher = [] if natively else ["env", *subject.variables, *ferry.run(*subject.options)]
            server = stack.enter_context(running(subject.recipe, site, [*outside, *launcher]))
            stack.callback(lambda: print(server.output()[-3000:]))
            return Served(ferry, server, site)

        yield start_subject
