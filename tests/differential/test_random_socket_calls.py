"""Random sequences of socket calls give the same results natively and under Ferry.

DIFFERENTIAL_SEEDS names the seeds: one ("17") or a range ("1-500").
"""

import dataclasses
import difflib
import functools
import itertools
import os

import pytest
from support.driver import DEFAULT, EAGER, FAULTY, NATIVE, run_scenario


def chosen_seeds():
    first, _, last = os.environ.get("DIFFERENTIAL_SEEDS", "1-6").partition("-")
    return range(int(first), int(last or first) + 1)


def run(ferry, setup, seed):
    variables = {"SEED": str(seed)}
    return run_scenario(ferry, "random-socket-calls", "random_calls", setup, variables=variables)


@functools.cache
def native_trace(ferry, seed):
    return run(ferry, NATIVE, seed).trace.splitlines()


# Native against native is the control: it shows that a trace depends on the seed alone.
@pytest.mark.parametrize("setup", [NATIVE, *EAGER, *DEFAULT, *FAULTY], ids=str)
@pytest.mark.parametrize("seed", chosen_seeds())
def test_same_results_as_native(ferry, seed, setup):
    if setup.fault_seed:
        setup = dataclasses.replace(setup, fault_seed=seed)
    expected = native_trace(ferry, seed)
    outcome = run(ferry, setup, seed)

    assert expected[-1].endswith("then EOF")
    diff = difflib.unified_diff(
        expected, outcome.trace.splitlines(), "native", str(setup), n=12, lineterm=""
    )
    if first_differences := "\n".join(itertools.islice(diff, 60)):
        pytest.fail(first_differences, pytrace=False)
    outcome.expect_counted("sends_held")
    outcome.expect_engine(setup.engine)
    if setup.fault_seed:
        outcome.expect_counted("short_flushes")
