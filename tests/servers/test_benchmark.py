"""The benchmark and its load can be trusted. The other tests here depend on that."""

import dataclasses
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bench import paths
from bench.content import SMALL_PAGE
from bench.errors import BenchError
from bench.load import loading
from bench.processes import cpu_ns
from bench.recipes import nginx
from bench.server import running
from bench.traffic import Exchange, Traffic, files, http_request

HEADER = b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\n"


def bench(*arguments, module="bench"):
    command = [sys.executable, "-m", module, *arguments]
    environment = {"BUILD": str(paths.BUILD), "PATH": "/usr/bin:/bin"}
    return subprocess.run(
        command, cwd=paths.SOURCE.parent, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (HEADER + b"bodx", "wrong bytes"),
        (HEADER + b"body!", "wrong bytes"),
        (HEADER + b"bo", "lost .* after 2 of 4 bytes"),
        (b"", "lost .* after 0 of 4 bytes"),
        (HEADER.replace(b"200", b"500") + b"body", "expected status 200"),
        (HEADER.replace(b"4", b"5") + b"body", "expected status 200 and 4 bytes"),
    ],
)
def test_the_load_fails_on_a_wrong_reply(tmp_path, reply, complaint):
    with pytest.raises(BenchError, match=complaint):
        slice_with(reply, tmp_path)


@pytest.mark.parametrize("reply", [b"", HEADER + b"bo", HEADER.replace(b"200", b"503")])
def test_a_tolerant_load_counts_a_cut_or_refused_reply(tmp_path, reply):
    done = slice_with(reply, tmp_path, tolerant=True)
    assert (done.requests, done.lost) == (0, 1)


def test_a_tolerant_load_fails_on_a_wrong_byte(tmp_path):
    with pytest.raises(BenchError, match="wrong bytes"):
        slice_with(HEADER + b"bx", tmp_path, tolerant=True)


def slice_with(reply, folder, tolerant=False):
    def answer():
        with listener.accept()[0] as peer:
            peer.recv(1000)
            peer.sendall(reply)

    exchange = Exchange(http_request("page"), b"body")
    traffic = Traffic(lambda _: [exchange], connections=1, http=True, retry=True, tolerant=tolerant)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        listener.settimeout(30)
        threads.submit(answer)
        server = SimpleNamespace(port=listener.getsockname()[1], failure=BenchError)
        with loading(server, traffic, folder) as load:
            return load.run(0)


def test_a_paced_load_sends_as_many_requests_as_its_rate_says(site):
    traffic = dataclasses.replace(files(SMALL_PAGE), idle_connections=150)
    with running(nginx(), site) as server, loading(server, traffic, site) as load:
        assert load.run(0.5, rate=2000).requests == pytest.approx(1000, rel=0.15)


def test_cpu_time_includes_processes_that_have_ended():
    spin = f"{sys.executable} -c 'import time\nwhile time.process_time() < 0.2: pass'"
    command = ["bash", "-c", f"{spin}; echo; read"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as shell:
        shell.stdout.readline()
        assert cpu_ns(shell.pid) > 0.17e9


def test_a_run_writes_figures_and_a_chart(tmp_path):
    done = bench("--only=nginx-small,gate", "--seconds=0.5", f"--output={tmp_path}")
    assert done.returncode == 0, done.stderr
    results = json.loads((tmp_path / "results.json").read_text())
    [workload] = results["workloads"]
    assert set(workload["sides"]) == {"native", "ferry", "control"}
    native, ferry = (workload["sides"][side] for side in ("native", "ferry"))
    gain = ferry["native_over_this"]["cpu_us_per_request"]["median"]
    assert gain == pytest.approx(native["cpu_us_per_request"] / ferry["cpu_us_per_request"])
    assert ferry["stat"][0]["totals"]["calls"] > 0
    assert results["gate"]["rss_kib"]["median"] > 0
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_gives_latency_and_switches_at_each_number_of_connections(tmp_path):
    options = ["--seconds=0.5", "--no-control", f"--output={tmp_path}"]
    done = bench("--only=echo-threads", "--connections=2,20", *options)
    assert done.returncode == 0, done.stderr
    workloads = json.loads((tmp_path / "results.json").read_text())["workloads"]
    assert [each["connections"] for each in workloads] == [2, 20]
    for each in workloads:
        native = each["sides"]["native"]
        requests_out = native["mean_us"] / 1e6 * native["requests_per_second"]
        assert requests_out == pytest.approx(each["connections"], rel=0.3)
        assert native["kernel_switches_per_request"] > 0
        assert "trips_home_per_request" in each["sides"]["ferry"]


def test_the_scale_benchmark_compares_two_sizes(tmp_path):
    options = ["--only=nginx-connections", "--seconds=0.1", f"--output={tmp_path}"]
    done = bench(*options, module="bench.scale")
    assert done.returncode == 0, done.stderr
    assert "50 → 500" in done.stdout
    [result] = json.loads((tmp_path / "results.json").read_text())["dimensions"]
    native, ferry = (
        result["sides"][1][side]["cpu_us_per_request"]
        / result["sides"][0][side]["cpu_us_per_request"]
        for side in ("native", "ferry")
    )
    assert result["growth_over_native"] == pytest.approx(ferry / native)


def test_an_unknown_workload_is_refused():
    done = bench("--only=caddy")
    assert done.returncode == 2
    assert "no workload is called caddy" in done.stderr
