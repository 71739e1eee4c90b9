"""`ferry compare` reads the real load tools."""

import json
import os
import re
import shutil

import pytest
from cli_support import call, free_port

NGINX_CONFIGURATION = """
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port};
        location / {{ return 200 hello; }}
        location /fail {{ return 500; }}
        location /drop {{ return 444; }}
        location /vary {{ return 200 $connection; }}
    }}
}}
"""


def comparer(ferry, folder, port, server):
    def compare(load):
        options = ["--json", "--pairs", 2, "--warmup", 0, "--load", load]
        variables = {"URL": f"http://127.0.0.1:{port}"}
        result = call(ferry.command, "compare", *options, *server, cwd=folder, variables=variables)
        return result, json.loads(result.stdout or "null")

    return compare


@pytest.fixture
def nginx(ferry, open_folder):
    port = free_port()
    (open_folder / "nginx.conf").write_text(NGINX_CONFIGURATION.format(port=port))
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    server = [program, "-e", "stderr", "-p", open_folder, "-c", "nginx.conf"]
    return comparer(ferry, open_folder, port, server)


@pytest.fixture
def redis(ferry, open_folder):
    """Listens on a Unix socket only."""
    server = ["redis-server", "--port", 0, "--unixsocket", "socket", "--save", ""]
    return comparer(ferry, open_folder, 0, server)


def work_of(outcome):
    result, report = outcome
    assert result.returncode == 0, result.stderr
    return report["unit"], [run["work"] for run in report["runs"]]


def test_wrk(nginx, open_folder):
    outcome = nginx("wrk -t1 -c2 -d1 $URL/ | tee -a output")
    printed = re.findall(r"(\d+) requests in", (open_folder / "output").read_text())
    assert work_of(outcome) == ("request", [int(count) for count in printed])


def test_ab_twice_adds_up(nginx):
    assert work_of(nginx("ab -n 300 $URL/; ab -k -n 200 $URL/")) == ("request", [500] * 4)


@pytest.mark.parametrize(
    ("options", "unit", "work"),
    [
        ("-n 700 -t get,set", "request", 1400),
        ("-n 700 -t get,set -q", "request", 1400),
        ("-n '700' -t get,set --csv", "request", 1400),
        ("-P 100 -t get -q", "request", 100_000),
        ("-n $((700)) -t get,set -q", "test", 2),
    ],
)
def test_redis_benchmark(redis, options, unit, work):
    assert work_of(redis(f"redis-benchmark -s socket {options}")) == (unit, [work] * 4)


def test_sysbench(nginx):
    load = "ab -n 300 $URL/ >/dev/null 2>&1; sysbench cpu --events=25 run"
    assert work_of(nginx(load)) == ("event", [25] * 4)


def assert_no_verdict(outcome, error):
    result, report = outcome
    assert (result.returncode, report["verdict"], report["cpu_seconds_per_unit"]) == (1, None, None)
    assert error in report["runs"][-1]["errors"][0]
    assert "no verdict: the load saw errors in a native run" in result.stderr


@pytest.mark.parametrize(
    ("load", "error"),
    [
        ("wrk -t1 -c2 -d1 $URL/fail", "Non-2xx or 3xx"),
        ("wrk -t1 -c2 -d1 $URL/drop", "Socket errors"),
        ("ab -n 50 $URL/fail", "Non-2xx responses: 50"),
        ("ab -n 50 $URL/vary", "Failed requests"),
        ("sysbench oltp_point_select --mysql-socket=absent run | cat", "FATAL"),
        ("echo '    ignored errors:                      3      (0.30 per sec.)'", "errors: 3"),
    ],
)
def test_errors_forbid_a_verdict(nginx, load, error):
    assert_no_verdict(nginx(load), error)


def test_redis_errors_forbid_a_verdict(redis):
    assert_no_verdict(redis("redis-benchmark -s socket -q nonsense | cat"), "unknown command")
