"""What a profile says that Ferry would save."""

import pytest
from fixed_loads import serve_nginx

from bench.profiler.forecast import forecast
from bench.workloads import WORKLOADS


@pytest.mark.parametrize(
    ("name", "connections", "threads"),
    [
        ("nginx-small-log", 8, False),
        ("lighttpd-20k", 8, False),
        # With more, the machine's other load decides how often threads meet at Ferry's lock.
        ("apache-worker", 1, False),
        ("apache-worker", 8, True),
    ],
)
def test_it_is_near_what_ferry_then_saves(name, connections, threads, site, tmp_path):
    [workload] = [each.with_connections(connections) for each in WORKLOADS if each.name == name]
    result = forecast(workload, site, tmp_path, requests=8000, threads=threads)
    assert result.saved > 2.5
    assert result.predicted == pytest.approx(result.saved, rel=0.2)


def test_a_light_load_predicts_nothing(profiler, site):
    serve_nginx(profiler.prefix(), site, 40, pause=0.03)
    totals = profiler.report()["totals"]
    assert profiler.profile().total("sendfile") == 40
    assert totals["saved"] == totals["saved_with_threads"] == 0


def test_a_log_of_strace_predicts_the_same(profiler, site, tmp_path):
    requests = 900  # nginx closes a connection after 1,000
    serve_nginx(profiler.prefix(), site, requests)
    serve_nginx(["strace", "-f", "-o", tmp_path / "log"], site, requests)
    from_log = profiler.report(tmp_path / "log")["totals"]["saved"]
    assert from_log > requests
    assert profiler.report()["totals"]["saved"] == pytest.approx(from_log, rel=0.2)
