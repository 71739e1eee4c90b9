"""`ferry compare`, with a server whose cost is known."""

import json
import math
import os
import pty
import signal
import socket
import statistics
import subprocess

import pytest
from cli_support import assert_refused, call, free_port, is_alive, script, started, wait_until


class Bench:
    def __init__(self, ferry, folder):
        self.ferry = ferry
        self.port = free_port()
        self.journal = folder / "journal"
        self.journal.touch()
        self.request = f"bash -c 'cat </dev/tcp/127.0.0.1/{self.port}'"

    def words(self, *options, traits=(), then="echo did 1", load=None, work=r"did (\S+)", warmup=0):
        return [
            *(self.ferry.command, "compare", "--pairs", 2, "--warmup", warmup, *options),
            *(["--work", work] if work else []),
            *("--load", load or f"{self.request} && {then}"),
            *("--", *script("costly_server.py"), self.port, self.journal, *traits),
        ]

    def compare(self, *options, **keywords):
        return call(*self.words(*options, **keywords))

    def report(self, *options, **keywords):
        result = self.compare("--json", *options, **keywords)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def sides(self):
        return self.journal.read_text().split()[1::2]

    def survivors(self):
        return [pid for pid in self.journal.read_text().split()[::2] if is_alive(pid)]


@pytest.fixture
def bench(ferry, tmp_path):
    bench = Bench(ferry, tmp_path)
    yield bench
    survivors = bench.survivors()
    for pid in survivors:
        os.kill(int(pid), signal.SIGKILL)
    assert not survivors


def assert_failed(result, *phrases):
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    for phrase in phrases:
        assert phrase in result.stderr


def test_order_options_and_interval(bench):
    report = bench.report("--engine", "direct", traits=["slow-native", "late"])
    assert bench.sides() == ["native", "direct", "direct", "native"]
    assert [run["side"] for run in report["runs"]] == ["native", "ferry", "ferry", "native"]
    cost = [run["cpu_seconds"] / run["work"] for run in report["runs"]]
    logs = [math.log(cost[1] / cost[0]), math.log(cost[2] / cost[3])]
    margin = 12.7062 * statistics.stdev(logs) / math.sqrt(2)  # Student's t, one degree of freedom
    cpu = report["cpu_seconds_per_unit"]
    assert math.log(cpu["ratio"]) == pytest.approx(statistics.mean(logs))
    assert math.log(cpu["ratio"] / cpu["low"]) == pytest.approx(margin, rel=1e-4)
    assert math.log(cpu["high"] / cpu["ratio"]) == pytest.approx(margin, rel=1e-4)


def work_by_run(bench, *amounts):
    """A load's report of a different amount of work in each run, which outweighs any noise."""
    return f"echo {' '.join(map(str, amounts))} | cut -d' ' -f$(wc -l <{bench.journal})"


@pytest.mark.parametrize(
    ("amounts", "verdict", "sentence"),
    [
        ((1, 1e6, 1e6, 1), "less_cpu", "less CPU per unit"),
        ((1e6, 1, 1, 1e6), "more_cpu", "more CPU per unit"),
        ((1, 10, 1, 5), "no_difference", "There is no difference"),
    ],
)
def test_verdict(bench, amounts, verdict, sentence):
    load = {"then": work_by_run(bench, *amounts), "work": r"[\d.]+"}
    assert bench.report(**load)["verdict"] == verdict
    bench.journal.write_text("")
    assert sentence in bench.compare(**load).stdout


@pytest.mark.parametrize("traits", [["daemon"], ["forking"], ["daemon", "forking"]])
def test_daemonised_and_exited_workers_count(bench, traits):
    report = bench.report(traits=[*traits, "slow-native"])
    assert report["cpu_seconds_per_unit"]["native"] > 0.12


def test_warm_up_is_not_counted(bench, tmp_path):
    report = bench.report(warmup=10, then=f"echo >>{tmp_path}/loads; echo did 1")
    assert (tmp_path / "loads").read_text() == "\n" * 8
    assert 0.05 <= report["cpu_seconds_per_unit"]["native"] < 0.1


def test_warm_up_is_cut_short(bench, tmp_path):
    hang_once = f"mkdir {tmp_path}/once 2>/dev/null && sleep 100"
    assert bench.report(warmup=0.3, load=f"{hang_once}; {bench.request}; echo did 1")["verdict"]


def test_native_runs_lose_an_inherited_preload(bench, ferry):
    call(*bench.words("--engine", "auto"), variables={"LD_PRELOAD": ferry.library})
    assert bench.sides() == ["native", "auto", "auto", "native"]


def test_lost_cpu_is_noted(bench):
    assert "ignores SIGCHLD" in bench.report(traits=["careless"])["notes"][0]


def test_ready_command_is_retried(bench, tmp_path):
    ready = f"echo >>{tmp_path}/tries; {bench.request}"
    bench.report("--ready", ready, traits=["late"])
    assert len((tmp_path / "tries").read_text()) > 4


def test_never_ready(bench):
    assert_failed(bench.compare("--ready", "sleep 100", "--timeout", 0.5), "was not ready")


def test_never_listens(ferry):
    result = call(ferry.command, "compare", "--load", "true", "--timeout", 0.2, "sleep", 100)
    assert_refused(result, 1, "did not listen")


def test_server_ends_early(ferry):
    result = call(ferry.command, "compare", "--load", "true", "sh", "-c", "echo no config; exit 3")
    assert_failed(result, "status 3 before it was ready", "| no config")


def test_dying_server_is_blamed_before_its_load(bench):
    result = bench.compare(
        traits=["crash-ferry"], load=f"{bench.request} | grep done && echo did 1"
    )
    assert_failed(result, "server under Ferry ended with status 1 during the load", "out of luck")


@pytest.mark.parametrize("traits", [[], ["reuse-port"]])
def test_port_in_use(bench, traits):
    with socket.create_server(("127.0.0.1", bench.port), reuse_port=True):
        assert_failed(bench.compare(traits=traits), "is already in use")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"then": "exit 7"}, "load failed with status 7"),
        ({"load": "/no/such/tool"}, "/no/such/tool: "),
        ({"work": None}, "give --work"),
        ({"then": "echo nothing"}, "--work matches nothing"),
        ({"then": "echo did 0"}, "no work"),
        ({"then": "echo did 1,234"}, "'1,234', which is not a plain number"),
        ({"load": "sleep 1; echo did 1"}, "idle"),
    ],
)
def test_useless_load(bench, keywords, message):
    assert_failed(bench.compare(**keywords), message)


def test_server_that_ignores_sigterm_is_killed(bench):
    assert_failed(bench.compare("--timeout", 2, traits=["stubborn"], then="false"), "load failed")
    assert bench.sides() == ["native"]
    assert not bench.survivors()


@pytest.mark.parametrize("fatal", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interruption_stops_server_and_load(bench, fatal):
    words = bench.words(traits=["daemon"], load=f"echo $$ load >>{bench.journal}; exec sleep 100")
    with started("env", "--default-signal", *words) as process:
        wait_until(lambda: "load" in bench.sides())
        os.killpg(process.pid, fatal)
        assert process.wait() == -fatal
        if fatal == signal.SIGKILL:
            wait_until(lambda: not bench.survivors())
        assert not bench.survivors()


def test_progress_is_redrawn_only_on_a_terminal(bench):
    assert "\x1b" not in bench.compare().stderr
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stderr:
        words = [str(word) for word in bench.words()]
        subprocess.run(words, stdout=subprocess.DEVNULL, stderr=stderr, timeout=60, check=True)
        assert b"\r\x1b[K[1/4] native  measuring" in shown.read(4096)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["true"], 2, "--load"),
        (["--load", "true"], 2, "no command"),
        (["--load", "true", "--pairs", "1", "true"], 2, "--pairs"),
        (["--load", "true", "--warmup", "nan", "true"], 2, "--warmup"),
        (["--load", "true", "--work", "(", "true"], 2, "--work"),
        (["--load", "true", "--engine", "steam", "true"], 2, "--engine"),
        (["--load", "true", "no-such-server"], 127, "no-such-server"),
    ],
)
def test_bad_input_gets_one_line(ferry, words, status, message):
    assert_refused(call(ferry.command, "compare", *words), status, message)
