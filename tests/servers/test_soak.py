"""A moment of each soak, and the soak's own judgement."""

import dataclasses
import functools

import pytest
from served import EAGER

from bench.content import SMALL_PAGE
from bench.errors import BenchError
from bench.soak import growth
from bench.soak.cases import CASES, SWITCHES
from bench.soak.run import Plan, soak
from bench.traffic import files

CARRIED = [case for case in CASES if case.saving == SWITCHES]
BY_NAME = {case.name: case for case in CASES}


def brief_plan(ferry, *options):
    return Plan(seconds=1.2, connections=32, ferry_run=functools.partial(ferry.run, *options))


@pytest.mark.parametrize("case", CARRIED, ids=lambda case: case.name)
def test_a_server_holds_load_on_two_carriers(ferry, engine, site, case):
    soak(case, brief_plan(ferry, f"--engine={engine}"), site)


def test_a_paced_soak_goes_on_after_a_fault(ferry, site):
    plan = dataclasses.replace(brief_plan(ferry), rate=5000)
    traffic = dataclasses.replace(files(SMALL_PAGE), retry=True)
    case = dataclasses.replace(BY_NAME["nginx-replaced"], traffic=traffic, variables=EAGER)
    record = soak(case, plan, site)
    assert (record.faults, record.lost) == (1, 0)


def test_a_soak_fails_if_no_thread_ran_on_a_carrier(ferry, site):
    case = dataclasses.replace(BY_NAME["memcached"], saving=SWITCHES, options=())
    with pytest.raises(BenchError, match="thread_switches no longer rose"):
        soak(case, brief_plan(ferry), site)


@pytest.mark.parametrize(
    ("threads", "grown"),
    [
        ([100, 120, 140, 160, 180, 200, 220, 240], {"threads"}),
        ([100, 180, 200, 200, 200, 201, 200, 202], set()),
        ([100, 100, 100, 100, 100, 100, 100, 300], set()),
    ],
    ids=["leak", "settling", "peak"],
)
def test_growth_is_told_from_settling(threads, grown):
    steady = dict.fromkeys(growth.SLACK_ONCE_SETTLED, 1)
    samples = [steady | {"threads": count} for count in threads]
    assert growth.grown(samples, growth.SLACK_ONCE_SETTLED) == grown
