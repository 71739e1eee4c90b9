"""The report as text and as DOT, and how it fails."""

import os
import random
import re
import subprocess
from xml.etree import ElementTree

import pytest
from report_support import AWKWARD, Profile, awkward_profile, loop, path, site, web_server


def drawn_texts(dot):
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert drawn.stderr == ""
    return [
        each.text.strip() for each in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")
    ]


def assert_fits_a_terminal(text):
    assert all(line.isprintable() and len(line) <= 100 for line in text.split("\n")), text


def assert_refused(result, status, words):
    assert result.returncode == status
    assert words in result.stderr


def test_text(report):
    command = ["nginx", "-g", "daemon off;"]
    text = report.text(web_server(command=command, ending="killed by SIGINT", lost_calls=5))
    assert_fits_a_terminal(text)
    for pattern in (
        r"1.00 s, 1 thread; killed by SIGINT",
        r"Lost +5 calls",
        r"SAVED\n +writev connection +5.00 ms +- +1,000 +1.95 MiB +7 +-\n +at reply \(out.cpp:12\)",
        r"failed: 7 EAGAIN",
        r"setsockopt\(cork\) connection +push \(server\+0x1234\)",
        r"epoll_wait event +10.0 us +900 ms",
        r"1. Loop of 3 calls, 900 times: 82% of all calls",
        r"ferry run: it would save 33% of these calls",
        r"would save about 1,000 of 3,301 calls \(30%\)",
    ):
        assert re.search(pattern, text), text
    assert text.endswith("\n  ferry run -- nginx -g 'daemon off;'\n")


def test_an_untimed_profile_is_ranked_by_count(report):
    profile = Profile(source="strace", timed=False)
    rare, frequent = profile.node("fsync"), profile.node("getpid")
    text = report.text(profile.thread(loop([rare], 5, ns=999) + loop([frequent], 50)))
    assert re.search(r"Most frequent calls\n +CALL +CALLS .*\n +getpid +50 .*\n +fsync", text)


def test_a_gap_is_explained(report):
    gaps = [{"program": "/bin/tool", "reason": "it is a Go program"}]
    for profile in (web_server(gaps=gaps), Profile(gaps=gaps)):
        text = report.text(profile)
        assert "/bin/tool, because it is a Go program" in text
        assert text.count("  strace -f -ttt -T -yy -o strace.log -- server\n") == 1


def test_the_next_command_can_be_pasted(report):
    command = [AWKWARD, "", "it's", "*", "~", "a b", *["long" * 10] * 5]
    pasted = report.text(web_server(command=command)).rpartition(" the calls:\n")[2]
    assert_fits_a_terminal(pasted)
    script = "ferry() { printf '%s\\0' \"$@\"; }\n" + pasted
    words = subprocess.check_output(["bash", "-c", script]).decode().split("\0")
    assert words == ["run", "--", *command, ""]


def test_names_stay_text(report):
    assert_fits_a_terminal(report.text(awkward_profile()))
    assert report.json(awkward_profile())["nodes"][0]["site"]["function"] == AWKWARD
    texts = drawn_texts(report.text(awkward_profile(), "--dot"))
    assert {'"\\N&lt;<b>\\', "\\G&#65;'.c:2"} <= set(texts)
    assert max(map(len, texts)) <= 32


def test_bytes_that_are_not_utf8(report):
    """A profile is JSON, so only a log can hold them."""
    log = b'execve("/a", ["a\\377"], 0x1 /* 0 vars */) = 0\ngetpid() = 1\n > /b\xff() [0x10]\n'
    assert re.search(r"\$'a\\xff'.*b\\xff\+0x10", report.text(log), re.DOTALL)
    assert report.json(log)["command"] == ["a\ufffd"]
    assert "b\\xff+0x10" in drawn_texts(report.text(log, "--dot"))
    assert "b\\xff+0x10" in report.html(log)


def test_a_small_graph_is_complete(report):
    profile = Profile()
    nodes = [profile.node(call) for call in ("brk", "read", "write")]
    profile.thread(path([None, *nodes[:2]], 1) + loop(nodes[1:], 123_456))
    dot = report.text(profile, "--dot")
    assert re.findall(r'(\w+) -> (\w+) \[label=" *(.*?) *"', dot) == [
        ("n1", "n2", "123,456"),
        ("n2", "n1", "123,456"),
        ("start", "n0", "1"),
        ("n0", "n1", "1"),
    ]
    assert "Left out" not in dot


def test_a_large_graph_keeps_its_hot_part(report):
    texts = drawn_texts(report.text(web_server(), "--dot"))
    assert "writev connection" in texts
    assert any(text.startswith("Left out: 54 of 204 nodes") for text in texts)


def test_an_empty_profile(report):
    assert report.text(Profile()).endswith("Nothing would help: no calls were recorded.\n")
    assert report.json(Profile())["totals"]["calls"] == 0
    assert drawn_texts(report.text(Profile(), "--dot")) == []
    assert "no calls were recorded" in report.html(Profile())


@pytest.mark.parametrize("seed", range(8))
def test_absurd_counts(report, seed):
    chance = random.Random(seed)
    counts = [0, 1, 2**63, 2**64 - 1]
    profile = Profile(seconds=chance.choice([0, 1e-300, 1e308]))
    nodes = [profile.node(call, "file", site()) for call in ("read", "write", "write")]
    for _ in range(3):
        edges = loop(nodes, 0) + loop(nodes[:2], 0)
        for edge in edges:
            for field in ("calls", "ns", "waits", "wait_ns", "bytes", "borrows", "same_descriptor"):
                edge[field] = chance.choice(counts)
            edge["saved"] = chance.choice([-(2**63), 2**63 - 1])
            edge["errors"] = {"EIO": chance.choice(counts)}
        profile.thread(edges, count=chance.choice(counts))
    text = report.text(profile)
    assert_fits_a_terminal(text)
    assert not re.search(r"\b(nan|inf)\b", text + report.text(profile, "--dot"))
    assert len(report.json(profile)["nodes"]) == 3


def test_a_loop_of_100_000_nodes(report):
    profile = Profile()
    profile.thread(loop([profile.node("read") for _ in range(100_000)], 50))
    page = report.html(profile)
    assert "... and 99,976 more calls" in page
    assert len(page) < 100_000


@pytest.mark.parametrize("options", [[], ["--json"], ["--dot"]])
def test_output_that_cannot_be_written(report, options):
    closed = report.run(web_server(), *options, preexec_fn=lambda: os.close(1))
    assert_refused(closed, 1, "cannot write the output")
    with open("/dev/full", "w") as full:
        assert_refused(report.run(web_server(), *options, stdout=full), 1, "No space left")


def test_a_page_needs_no_stdout(report):
    result = report.run(web_server(), "--html", report.page, preexec_fn=lambda: os.close(1))
    assert result.returncode == 0
    assert "<svg" in report.page.read_text()


def test_an_old_page_outlives_a_failure(report, tmp_path):
    def attempt():
        return report.run(web_server(), "--html", report.page, env={"PATH": str(tmp_path)})

    report.page.write_text("old")
    assert_refused(attempt(), 1, "install the package graphviz")
    (tmp_path / "dot").write_text("#!/bin/sh\necho '<svg'\nexit 1\n")
    (tmp_path / "dot").chmod(0o755)
    assert_refused(attempt(), 1, "could not draw the graph")
    assert report.page.read_text() == "old"


def test_bad_requests(report, tmp_path):
    assert_refused(report.run(Profile(), "--json", "--dot"), 2, "excludes")
    assert_refused(report.run(Profile(), "--html", report.file), 2, "would overwrite its input")
    assert_refused(report.run(Profile(), "--html", tmp_path / "no/page"), 1, "No such file")
