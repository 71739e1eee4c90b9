"""Runs the scenarios of the C API."""

import os

import pytest
from support.driver import run_scenario

CORES = sorted(os.sched_getaffinity(0))

needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")


def run(ferry, name, setup, **launch):
    return run_scenario(ferry, "api-scenarios", name, setup, **launch)


def each(parameter, words):
    return pytest.mark.parametrize(parameter, words.split())
