"""`ferry stat --all`, on a host of its own: a pid namespace."""

import json

import pytest
from cli_support import assert_refused, call
from prometheus_client.parser import text_string_to_metric_families
from test_live import MANY, batches, family_under

ALONE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.fixture(autouse=True)
def _needs_namespaces():
    if call(*ALONE, "true").returncode:
        pytest.skip("pid namespaces are not allowed")


@pytest.fixture
def host(ferry, tmp_path):
    """A family with a past, and a second one that it has started."""
    with family_under(*ALONE, *ferry.run()) as family:
        family.ask(f"work({MANY}), worker({2 * MANY}), past_worker({4 * MANY}, True)")
        family.ask(r"""rename(b'a"\\\n\xff}')""")
        family.ask("start_cat()")

        def stat(*options):
            words = [ferry.command, "stat", "--all", *options]
            assert family.ask(f"run_into({str(tmp_path / 'out')!r}, {words!r})") == 0
            return (tmp_path / "out").read_text()

        yield stat


def test_json_and_table(host):
    report = json.loads(host("--json"))
    assert (report["version"], report["unreachable"]) == (1, 0)
    first, second = report["families"]
    assert (first["pid"], batches(first["past"]), batches(first["totals"])) == (1, 4, 7)
    assert [batches(process["counters"]) for process in first["processes"]] == [1, 2]
    assert [process["name"] for process in second["processes"]] == ["cat"]
    rows = [line.split()[1:4] for line in host().splitlines()[1:]]
    assert rows == [[r'a"\\x0a\xff}', "2", "2"], ["cat", "1", "1"]]


def test_prometheus(host):
    metrics = {each.name: each for each in text_string_to_metric_families(host("--prometheus"))}
    first, second = metrics["ferry_calls"].samples
    assert metrics["ferry_calls"].type == "counter"
    assert (first.labels["name"], first.labels["pid"]) == (r'a"\\x0a\xff}', "1")
    assert (first.value // MANY, second.labels["name"]) == (7, "cat")
    states = [(each.labels["state"], each.value) for each in metrics["ferry_processes"].samples]
    assert states == [("on", 2), ("on", 1)]
    counters = json.loads(host("--json"))["families"][0]["totals"]
    assert {f"ferry_{name}" for name in counters} < set(metrics)


def test_a_host_without_ferry_is_no_error(ferry):
    result = call(*ALONE, ferry.command, "stat", "--all", "--json")
    assert (result.returncode, json.loads(result.stdout)["families"]) == (0, [])


@pytest.mark.parametrize("words", ["", "--all 1", "--prometheus 1", "--all --json --prometheus"])
def test_refusals(ferry, words):
    assert_refused(call(ferry.command, "stat", *words.split()), 2, "ferry stat --help")
