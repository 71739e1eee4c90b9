"""gdb, strace and perf work on a process under Ferry."""

import os
import re
import subprocess
from types import SimpleNamespace

import pytest
from support.debugger import gdb

from bench.content import SMALL_PAGE
from bench.kernel_entries import kernel_entries_per_request
from bench.load import loading
from bench.recipes import nginx
from bench.server import wait_until
from bench.traffic import files

TRAFFIC = files(SMALL_PAGE)
needs_perf_events = pytest.mark.skipif(os.geteuid() != 0, reason="Debian keeps perf for root")


def test_gdb_attaches_and_unwinds_through_a_blocked_call(serve):
    served = serve(nginx())
    served.work(TRAFFIC)
    [worker] = served.workers()
    output = gdb(["info threads", "thread apply all backtrace"], "-p", str(worker))
    assert len(re.findall(r"^Thread \d+ ", output, re.MULTILINE)) > 1, output
    frames = r"epoll_wait.*ngx_process_events_and_timers.*ngx_master_process_cycle.* main "
    assert re.search(frames, output, re.DOTALL), output
    assert "corrupt stack" not in output

    held = served.totals()["sends_held"]
    served.work(TRAFFIC)
    assert served.totals()["sends_held"] > held
    assert served.workers() == {worker}


def test_gdb_stops_a_busy_server_at_a_breakpoint(serve):
    served = serve(nginx())
    with served.under_load(TRAFFIC) as load:
        [worker] = served.workers()
        output = gdb(["break writev", "continue", "backtrace", "delete"], "-p", str(worker))
        load.wait_for_more()
    assert re.search(r"Breakpoint 1.*writev.*ngx_http_write_filter", output, re.DOTALL), output


# The breakpoints in libc are there before Ferry starts, and getppid's is on code that it rewrites.
@pytest.mark.parametrize("stop", ["greet", "write", "getppid"])
def test_gdb_starts_a_program(ferry, stop):
    commands = [
        "set breakpoint pending on",
        f"break -qualified {stop}",
        "run",
        "backtrace",
        "info sharedlibrary",
    ]
    output = gdb(
        [*commands, "delete", "continue"], "--args", *ferry.run(), ferry.program("debuggee")
    )
    assert re.search(r"greet \(answer=7\).*\n#\d.* main \(\)", output), output
    assert "libferry-preload.so" in output
    assert "greeting\n" in output
    assert "exited with code 07" in output


def test_strace_attaches_and_detaches_under_load(serve, tmp_path):
    served = serve(nginx())
    trace = tmp_path / "trace"
    trace.touch()
    with served.under_load(TRAFFIC) as load:
        [worker] = served.workers()
        with subprocess.Popen(["strace", "-f", "-o", trace, "-p", str(worker)]) as strace:
            try:
                wait_until(
                    lambda: trace.read_text().count(f"GET /{SMALL_PAGE}") > 200,
                    "strace has seen requests",
                )
            finally:
                strace.terminate()
        held = served.totals()["sends_held"]
        load.wait_for_more()
        assert served.totals()["sends_held"] > held


@needs_perf_events
def test_perf_records_a_profile(serve, tmp_path):
    served = serve(nginx())
    with served.under_load(TRAFFIC):
        [worker] = served.workers()
        record = ["perf", "record", "--no-buildid", "-e", "cpu-clock", "-p", str(worker)]
        subprocess.run([*record, "--", "sleep", "1"], cwd=tmp_path, check=True)
    report = ["perf", "report", "--stdio", "--sort=dso", "--input=perf.data"]
    profile = subprocess.check_output(report, cwd=tmp_path, text=True)
    assert re.search(r"% +nginx", profile), profile
    assert re.search(r"% +libferry-preload.so", profile), profile


@needs_perf_events
def test_perf_confirms_the_kernel_entries_that_stat_reports(serve, site):
    served = serve(nginx())
    served.work(TRAFFIC)
    with loading(served.server, TRAFFIC, site) as load:
        # One slice for both counts: how many replies share a crossing varies between slices.
        slices = []

        def run_and_record(seconds):
            slices.append(load.run(seconds))
            return slices[-1]

        recording = SimpleNamespace(server=load.server, run=run_and_record)
        before = served.totals()
        seen_by_perf = kernel_entries_per_request(recording, 1)
        after = served.totals()
    requests = slices[0].requests
    entries, calls = (
        (after[name] - before[name]) / requests for name in ("kernel_entries", "calls")
    )
    assert entries == pytest.approx(seen_by_perf, rel=0.1)
    assert seen_by_perf < calls - 1
