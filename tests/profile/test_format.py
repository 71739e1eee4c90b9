"""Profiles of every version stay readable, and the format's page is complete."""

import re
from collections import Counter

import pytest
from profile_support import HERE, ROOT, Profile

COUNTS = ["calls", "ns", "waits", "wait_ns", "bytes", "saved"]


def sample(version):
    """A real profile. Never record one anew: add another when the version rises."""
    return HERE / f"samples/version-{version}.json"


def test_there_is_a_sample_of_the_current_version(profiler):
    version = profiler.record("true")["version"]
    assert Profile(sample(version).read_text())["version"] == version


@pytest.mark.parametrize("version", [1])
def test_a_sample_opens_whole(profiler, version):
    profile, report = Profile(sample(version).read_text()), profiler.report(sample(version))
    for field in "source", "command", "seconds", "timed", "ending", "lost_calls", "gaps":
        assert report[field] == profile[field]
    for field in COUNTS:
        assert report["totals"][field] == profile.total(None, field)
    assert report["totals"]["errors_by_name"] == profile.errors()
    assert sorted((each["program"], each["pid"], each["tid"]) for each in report["threads"]) == (
        sorted((each["program"], each["pid"], each["tid"]) for each in profile["threads"])
    )

    def label(node, site):
        names = [site.get(name) or None for name in ("function", "file", "line")]
        return node["call"], node["kind"], site["module"], site["address"], *names

    def label_in_profile(edge):
        site = profile.site(edge)
        return label(edge, site | next(iter(site["frames"]), {}))

    shown = Counter({label(node, node["site"]): node["calls"] for node in report["nodes"]})
    assert shown == profile.tally(label_in_profile)
    assert {(edge["from"], edge["to"]): edge["calls"] for edge in report["edges"]} == (
        profile.tally(lambda edge: (edge["from"], edge["to"]))
    )


def test_every_field_and_label_is_documented():
    fields = re.findall(r'[{\[]"(\w+)"[,\]]', (ROOT / "cli/profile/format.cpp").read_text())
    labels = re.findall(r"X\((\w+)\)", (ROOT / "runtime/rules/labels.h").read_text())
    documented = re.findall(r"`(\w+)`", (ROOT / "docs/profile-format.md").read_text())
    assert {"saved", "column", "uncork"} <= {*fields, *labels} - {"name"} <= set(documented)
