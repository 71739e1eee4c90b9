"""A pytest plugin that keeps one of the ways to run each scenario, and never the native one."""

import hashlib
from collections import defaultdict

import pytest

WAYS = {"setup", "user", "engine"}


def pytest_addoption(parser):
    parser.addoption("--all-ways", action="store_true", help="run each scenario in every way")


def parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def scenario_of(item):
    rest = [repr(value) for name, value in parameters(item).items() if name not in WAYS]
    return item.path, item.originalname, *rest


def chosen(items):
    """By name, so that the ways are spread evenly and a new test changes no other's."""
    with_ferry = [item for item in items if str(parameters(item).get("setup")) != "native"]
    return min(with_ferry or items, key=lambda item: hashlib.sha256(item.nodeid.encode()).digest())


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("all_ways"):
        return
    by_scenario = defaultdict(list)
    for item in items:
        by_scenario[scenario_of(item)].append(item)
    kept = [chosen(group) for group in by_scenario.values()]
    config.hook.pytest_deselected(items=list(set(items) - set(kept)))
    items[:] = kept
