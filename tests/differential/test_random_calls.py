"""Random sequences of calls give the same results natively and under Ferry.

DIFFERENTIAL_SEEDS names the seeds: one ("17") or a range ("1-500").
"""

import dataclasses
import difflib
import functools
import itertools

import pytest
from support.driver import (
    BORROWED,
    DEFAULT,
    EAGER,
    FAULTY,
    NATIVE,
    POLLED,
    POLLED_BORROWED,
    POLLED_FAULTY,
    run_scenario,
)
from support.seeds import chosen_seeds


def run(ferry, calls, setup, seed):
    """Not as root, to whom permissions would not matter."""
    variables = {"SEED": str(seed)}
    return run_scenario(ferry, "random-calls", calls, setup, user="nobody", variables=variables)


@functools.cache
def native_trace(ferry, calls, seed):
    return run(ferry, calls, NATIVE, seed).trace.splitlines()


def run_and_compare(ferry, calls, setup, seed):
    expected = native_trace(ferry, calls, seed)
    outcome = run(ferry, calls, setup, seed)

    assert expected[-1] == "finished"
    diff = difflib.unified_diff(
        expected, outcome.trace.splitlines(), "native", str(setup), n=12, lineterm=""
    )
    if first_differences := "\n".join(itertools.islice(diff, 60)):
        pytest.fail(first_differences, pytrace=False)
    return outcome


pytestmark = pytest.mark.parametrize("seed", chosen_seeds("1-6"))

# Native against native is the control: it shows that a trace depends on the seed alone.
SETUPS = [NATIVE, *EAGER, *DEFAULT, *BORROWED]
POLLED_SETUPS = [POLLED, POLLED_BORROWED]


@pytest.mark.parametrize("setup", [*SETUPS, *POLLED_SETUPS, *FAULTY, POLLED_FAULTY], ids=str)
def test_socket_calls(ferry, seed, setup):
    if setup.fault_seed:
        setup = dataclasses.replace(setup, fault_seed=seed)
    outcome = run_and_compare(ferry, "socket_calls", setup, seed)
    outcome.expect_counted("sends_held")
    outcome.expect_engine(setup.engine)
    if setup.fault_seed:
        outcome.expect_counted("short_flushes")


@pytest.mark.parametrize("setup", SETUPS, ids=str)
def test_file_calls(ferry, seed, setup):
    outcome = run_and_compare(ferry, "file_calls", setup, seed)
    outcome.expect_files_counted(
        "opens_saved", "stats_saved", "mappings_saved", "files_invalidated"
    )


@pytest.mark.parametrize("setup", [*SETUPS, POLLED], ids=str)
def test_readiness_calls(ferry, seed, setup):
    outcome = run_and_compare(ferry, "readiness_calls", setup, seed)
    outcome.expect_counted("accepts_skipped")
    outcome.expect_counted("control_calls_dropped")
    # With default settings, some seeds leave no read to skip.
    if setup.eager:
        outcome.expect_counted("reads_skipped")


@pytest.mark.parametrize("setup", [*SETUPS, *POLLED_SETUPS], ids=str)
def test_segment_calls(ferry, seed, setup):
    outcome = run_and_compare(ferry, "segment_calls", setup, seed)
    outcome.expect_counted("calls_recorded")
    outcome.expect_counted("calls_merged")
