"""What operators do to a running nginx."""

import dataclasses
import os
import pwd
import signal
import subprocess
from pathlib import Path

import pytest

from bench.content import LARGE_FILE, MIXED_FILES, SMALL_PAGE
from bench.faults import replace_workers
from bench.recipes import ACCESS_LOG, nginx
from bench.server import wait_until
from bench.traffic import files, http_request, read_http_body

# A worker that retires closes its idle connections. The log shows whether a reply was lost too.
PATIENT_TRAFFIC = dataclasses.replace(files(*MIXED_FILES[:100]), retry=True)


def reload(served):
    replace_workers(served.server, signal.SIGHUP)


def test_reload_under_load(serve):
    served = serve(nginx(workers="2", access_log=ACCESS_LOG))
    with served.under_load(PATIENT_TRAFFIC) as load:
        for _ in range(3):
            reload(served)
            load.wait_for_more()
    assert sum(served.process(pid)["counters"]["sends_held"] for pid in served.workers()) > 0
    served.assert_all_on()
    served.stop_gracefully()
    assert served.logged_requests() == load.requests


def test_stat_remembers_past_workers(serve):
    served = serve(nginx())
    served.work(files(SMALL_PAGE))
    [worker] = served.workers()
    fused = served.process(worker)["counters"]["sendfiles_fused"]
    reload(served)
    stat = served.stat()
    assert worker not in [each["pid"] for each in stat["processes"]]
    assert stat["past"]["sendfiles_fused"] == stat["totals"]["sendfiles_fused"] == fused > 0


def test_a_killed_worker_is_replaced_and_still_counted(serve):
    served = serve(nginx())
    served.work(files(SMALL_PAGE))
    fused = served.totals()["sendfiles_fused"]
    [worker] = served.workers()
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: served.workers() - {worker}, "there is a new worker")
    served.work(files(SMALL_PAGE))
    stat = served.stat()
    assert stat["totals"]["sendfiles_fused"] > stat["past"]["sendfiles_fused"] == fused > 0


def test_graceful_stop_finishes_a_download(serve, site):
    served = serve(nginx())
    served.work(files(SMALL_PAGE))
    assert served.totals()["sends_held"] > 0
    with served.server.connect() as client, client.makefile("rb") as replies:
        client.sendall(http_request(LARGE_FILE))
        replies.peek(1)
        [worker] = served.workers()
        os.kill(served.server.pid, signal.SIGQUIT)
        title = Path(f"/proc/{worker}/cmdline")
        wait_until(lambda: b"shutting down" in title.read_bytes(), "the worker is stopping")
        assert read_http_body(replies) == (site / LARGE_FILE).read_bytes()
        assert replies.read() == b""
    assert served.server.launched.wait(30) == 0
    assert served.server.own_pids() == []
    assert "[alert]" not in served.server.output()


def test_a_daemon_is_accelerated(serve):
    served = serve(nginx(daemon="on"))
    assert served.server.pid != served.server.launched.pid
    served.work(files(SMALL_PAGE))
    served.assert_all_on()
    assert served.totals()["sendfiles_fused"] > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has privileges to drop")
def test_no_thread_of_a_worker_keeps_root(serve, site):
    served = serve(nginx(daemon="on"))
    (site / "secret").touch(0o600)
    with served.under_load(files(SMALL_PAGE)), served.http() as client:
        [worker] = served.workers()
        statuses = [task.read_text() for task in Path(f"/proc/{worker}/task").glob("*/status")]
        client.request("GET", "/secret")
        assert client.getresponse().status == 403
    assert len(statuses) > 1, "the helper thread should be running"
    user = pwd.getpwnam("www-data").pw_uid
    for status in statuses:
        assert "Uid:" + f"\t{user}" * 4 + "\n" in status
        assert "CapPrm:\t0000000000000000\n" in status


def test_ferry_stays_on_across_a_binary_upgrade(serve, ferry, engine):
    served = serve(nginx(daemon="on", access_log=ACCESS_LOG))
    with served.under_load(PATIENT_TRAFFIC) as load:
        old = set(served.server.own_pids())
        os.kill(served.server.pid, signal.SIGUSR2)
        wait_until(lambda: len(served.workers() - old) == 2, "a new master has a worker")
        os.kill(served.server.pid, signal.SIGQUIT)
        wait_until(lambda: not served.workers() & old, "the old worker has left")
        load.wait_for_more()

    master = int((served.server.folder / "server.pid").read_text())
    assert master not in old
    stat = ferry.stat(master)
    assert [each["state"] for each in stat["processes"]] == ["on", "on"]
    [worker] = [each for each in stat["processes"] if each["pid"] != master]
    assert worker["counters"]["sendfiles_fused"] > 0
    assert worker["engine"] == engine
    served.stop_gracefully(master)
    assert served.logged_requests() == load.requests


def test_off_and_on_under_load_lose_no_connection(serve, ferry):
    served = serve(nginx(workers="2"))

    def sends_held_after(word):
        subprocess.run([ferry.command, word, str(served.server.pid)], check=True)
        load.wait_for_more()
        assert {each["state"] for each in served.stat()["processes"]} == {word}
        before = served.totals()["sends_held"]
        load.wait_for_more()
        return served.totals()["sends_held"] - before

    with served.under_load(files(*MIXED_FILES[:100])) as load:
        for _ in range(3):
            assert sends_held_after("off") == 0
            assert sends_held_after("on") > 0
