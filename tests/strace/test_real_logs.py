"""Logs that strace writes here and now, of programs whose calls are known."""

import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from cli.cli_support import started, wait_until
from strace_support import HERE, counts, kinds, report, trace

MARKS = 80  # of the family: 20 from each of two threads and two children
REQUESTS = 200
TABLE_ROW = re.compile(rb"^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +(\d+)? +(\w+)$", re.MULTILINE)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def workload(ferry):
    return ferry.program("strace_workload")


def assert_agrees_with_table(document, log, except_for=()):
    """The table leaves out calls that do not return."""
    rows = [row for row in TABLE_ROW.findall(log.read_bytes()) if row[2] != b"total"]
    for column, field in enumerate(("calls", "errors")):
        table = Counter({row[2].decode(): int(row[column] or 0) for row in rows})
        found = counts(document, field)
        for name in ("exit", "exit_group", *except_for):
            del found[name], table[name]
        assert found == table
    assert document["lost_calls"] == 0


@pytest.mark.parametrize("destination", ["", "-o"], ids=["stderr", "file"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-q -t",
        "-qq -tt -T",
        "-ttt -y",
        "-r -yy",
        "-t -r -T -i -n",
        "-Y -x -s 4096 -v",
        "-xx -yy -Y",
        "-k",
        "-X raw -a 0",
        "-X verbose --timestamps=unix,ns --syscall-times=ns",
    ],
)
def test_counts_equal_straces_own(ferry, workload, log, options, destination):
    document = report(ferry, trace(log, f"-f -C {options} {destination}", workload, "family"))
    assert_agrees_with_table(document, log)
    assert counts(document)["getpgrp"] == kinds(document, "write")["pipe"] == MARKS
    assert (counts(document)["exit"], counts(document)["exit_group"]) == (2, 3)
    threads = document["threads"]
    assert len({thread["tid"] for thread in threads} - {0}) == len(threads) == 5
    assert len({thread["pid"] for thread in threads}) == 3
    assert {thread["program"] for thread in threads} == {workload}
    assert document["timed"] == ("-T" in options or "--syscall-times" in options)
    if "-t" not in options.split():  # which gives whole seconds
        assert (document["seconds"] > 0) == bool(re.search("-t|-r", options))
    assert document["ending"] == (None if "-qq" in options else "exited with status 3")


def test_without_following_there_is_one_thread(ferry, workload, log):
    document = report(ferry, trace(log, "-C", workload, "family"))
    assert_agrees_with_table(document, log)
    assert len(document["threads"]) == 1


def test_a_file_for_each_thread(ferry, workload, log):
    document = report(ferry, trace(log, "-ff -tt -o", workload, "family"))
    files = sorted(log.parent.glob("log.*"), reverse=True)
    assert report(ferry, *files) == document
    lines = b"".join(file.read_bytes() for file in files).decode()
    assert counts(document) == Counter(re.findall(r"^\S+ (\w+)\(", lines, re.MULTILINE))
    assert kinds(document, "write")["pipe"] == MARKS
    assert {f".{thread['tid']}" for thread in document["threads"]} == {f.suffix for f in files}


@pytest.mark.parametrize("options", ["-f", "-f -o", "-ff -o"])
def test_exec_by_a_thread(ferry, workload, log, options):
    document = report(ferry, trace(log, options, workload, "exec"))
    assert counts(document)["execve"] == 2
    assert [thread["program"] for thread in document["threads"]].count("/bin/true") == 1
    assert document["ending"] == "exited with status 0"


def test_the_site_is_outside_libc(ferry, workload, log):
    document = report(ferry, trace(log, "-f -k -e trace=getpgrp -o", workload, "family"))
    [node] = document["nodes"]
    assert node["calls"] == MARKS
    assert (node["site"]["module"], node["site"]["function"]) == (workload, "mark_and_write")


def test_the_prediction_does_not_depend_on_the_options(ferry, workload, tmp_path):
    savings = []
    for i, options in enumerate(["-f", "-f -yy -T -o", "-ff -y -xx -o", "-f -X raw -v -o"]):
        document = report(ferry, trace(tmp_path / f"log{i}", options, workload, "server"))
        assert kinds(document, "sendto") == {"connection": 2 * REQUESTS}
        assert kinds(document, "recvfrom").keys() == {"tcp"}
        details = {node["detail"] for node in document["nodes"] if node["call"] == "setsockopt"}
        assert details == {"cork", "uncork"}
        assert counts(document, "bytes")["sendto"] == 8 * REQUESTS
        savings.append({call["call"]: call["saved"] for call in document["calls"]})
    assert all(saved == savings[0] for saved in savings)
    assert sum(savings[0].values()) > 2 * REQUESTS


def test_attaching(ferry, log):
    with started("cat") as cat, log.open("wb") as stderr:
        wait_until(lambda: Path(f"/proc/{cat.pid}/wchan").read_text().endswith("pipe_read"))
        with subprocess.Popen(["strace", "-y", "-p", str(cat.pid)], stderr=stderr) as strace:
            try:
                wait_until(lambda: strace.poll() or "read(" in log.read_text())
                if strace.returncode:
                    pytest.skip("this user may not attach")
                print("hello", file=cat.stdin, flush=True)
                wait_until(lambda: log.read_text().count("read(") == 2)
            finally:
                strace.send_signal(signal.SIGINT)
    document = report(ferry, log)
    assert (kinds(document, "read"), kinds(document, "write")) == ({"pipe": 2}, {"pipe": 1})
    assert [thread["pid"] for thread in document["threads"]] == [cat.pid]


def test_a_static_program(ferry, log):
    script = "busybox dd if=/dev/zero of=/dev/null count=50 | busybox cat"
    document = report(ferry, trace(log, "-f -C", "busybox", "sh", "-c", script))
    assert_agrees_with_table(document, log)
    assert kinds(document, "read")["device"] == 50


def test_a_go_program(ferry, log, tmp_path):
    subprocess.run(["go", "build", HERE / "marks.go"], cwd=tmp_path, check=True)
    document = report(ferry, trace(log, "-f -C -o", tmp_path / "marks"))
    assert counts(document)["getpgid"] == 60
    # The exit ends the other threads in the middle of any call.
    cut_short = re.findall(
        r"(\w+)(?: resumed>|\().*(?:= \?|<unfinished \.\.\.>$)", log.read_text(), re.MULTILINE
    )
    assert_agrees_with_table(document, log, except_for=cut_short)
    assert len({thread["pid"] for thread in document["threads"]}) == 1
