"""Sums, sequences and advice, as --json gives them."""

import random
import shlex
import shutil
from collections import Counter
from itertools import pairwise

import pytest
from report_support import Profile, loop, loop_of, path, web_server


def calls_in(result, sequence):
    return [result["nodes"][node]["call"] for node in sequence["nodes"]]


def remedies(result):
    return [advice["remedy"] for advice in result["sequences"][0]["advice"]]


def test_sums(report):
    result = report.json(web_server())
    assert (result["version"], result["source"], result["command"]) == (1, "ferry", ["server"])
    assert result["totals"] == {
        "calls": 3301,
        "ns": 908_000_000,
        "waits": 90,
        "wait_ns": 899_990_000,
        "bytes": 2048_000,
        "errors": 7,
        "errors_by_name": {"EAGAIN": 7},
        "saved": 1000,
        "saved_with_threads": 1000,
    }
    assert {each["call"]: each["calls"] for each in result["calls"]}["mmap"] == 200
    assert result["nodes"][0]["site"] == {
        "module": "/usr/bin/server",
        "address": 0x1234,
        "function": "reply(int) const",
        "file": "/src/out.cpp",
        "line": 12,
    }
    assert result["nodes"][3]["site"] is None
    assert {"from": None, "to": 4, "calls": 1} in result["edges"]


def test_threads_are_merged(report):
    profile = loop_of("read", "write").thread(loop([0, 1], 500), tid=7)
    result = report.json(profile)
    assert [edge["calls"] for edge in result["edges"]] == [1500, 1500]
    assert [thread["calls"] for thread in result["threads"]] == [2000, 1000]


def test_nested_loops_start_at_the_receive_and_the_wait(report):
    result = report.json(web_server())
    assert [(calls_in(result, each), each["times"]) for each in result["sequences"]] == [
        (["recvfrom", "setsockopt", "writev"], 900),
        (["epoll_wait", "recvfrom", "setsockopt", "writev"], 100),
    ]
    assert [each["saved"] for each in result["sequences"]] == [900, 100]


def test_a_sequence_ends_where_no_edge_dominates(report):
    profile = Profile()
    run = [profile.node(call) for call in ("openat", "fstat", "close")]
    branches = [edge for _ in range(200) for edge in path([2, profile.node("brk"), 0], 5)]
    result = report.json(profile.thread(path(run, 1000) + branches))
    [sequence] = result["sequences"]
    assert (sequence["loop"], sequence["nodes"], sequence["times"]) == (False, run, 1000)


def test_a_part_of_a_loop_is_not_listed_again(report):
    result = report.json(loop_of("read", "write").thread(path([0, 1], 300)))
    assert [each["times"] for each in result["sequences"]] == [1000]


@pytest.mark.parametrize("seed", range(10))
def test_no_call_is_explained_twice(report, seed):
    chance = random.Random(seed)
    profile = Profile()
    nodes = [profile.node("read") for _ in range(12)]
    edges = [
        edge
        for shape in chance.choices([loop, path], k=8)
        for edge in shape(chance.sample(nodes, chance.randint(2, 6)), chance.randint(10, 999))
    ]
    result = report.json(profile.thread(edges))
    left = Counter({(edge["from"], edge["to"]): edge["calls"] for edge in result["edges"]})
    for sequence in result["sequences"]:
        steps = sequence["nodes"] + sequence["nodes"][: sequence["loop"]]
        left.subtract(dict.fromkeys(pairwise(steps), sequence["times"]))
    assert result["sequences"]
    assert min(left.values()) >= 0
    chance.shuffle(edges)
    assert report.json(profile) == result


SMALL = {"bytes": 100_000, "same_descriptor": 1000}


@pytest.mark.parametrize(
    ("calls", "weight", "expected"),
    [
        (["recvfrom connection", "close connection"], {"saved": 100}, ["run"]),
        (["recvfrom connection", "close connection"], {"saved": 10}, ["nothing"]),
        (["recvfrom connection", "close connection"], {"saved": -900}, ["nothing"]),
        (["write connection"], SMALL | {"saved": 900}, ["run", "cluster"]),
        (["write file"], SMALL, ["cluster"]),
        (["read pipe"], SMALL, ["cluster"]),
        (["lseek file", "read file"], SMALL, ["cluster"]),
        (["write file", "read file"], {"bytes": 4096_000}, ["cluster"]),
        (["write file", "read device"], {"bytes": 4096_000}, ["nothing"]),
        (["write file", "read file"], SMALL, ["nothing"]),
        (["write file"], {"bytes": 100_000}, ["nothing"]),
        (["write file"], SMALL | {"bytes": 10**9}, ["nothing"]),
        (["sendto udp"], SMALL, ["nothing"]),
        (["read tcp"], SMALL | {"errors": {"EAGAIN": 900}}, ["nothing"]),
        (["read tcp"], SMALL | {"waits": 900}, ["nothing"]),
    ],
)
def test_advice(report, calls, weight, expected):
    result = report.json(loop_of(*calls, **weight))
    assert remedies(result) == expected
    assert result["next"]["remedy"] == expected[0]


@pytest.mark.parametrize(
    ("pids", "seconds", "command"),
    [
        ([1] * 8, 1, "ferry run --threads -- server"),
        ([1] * 8, 60, None),
        ([1], 0.1, None),
        (range(1, 9), 0.1, None),
    ],
)
def test_threads_need_a_busy_crowd_in_one_process(report, pids, seconds, command):
    profile = Profile(seconds=seconds)
    nodes = [profile.node("recvfrom", "connection"), profile.node("sendto", "connection")]
    for pid in pids:
        profile.thread(loop(nodes, 1000, borrows=500), pid=pid)
    result = report.json(profile)
    assert result["next"]["command"] == command
    assert remedies(result) == ["threads" if command else "nothing"]


@pytest.mark.parametrize("command", [[], ["nginx", "-c", "/etc/ngi..."]])
def test_a_command_that_a_log_lacks_is_not_guessed(report, command):
    result = report.json(web_server(source="strace", command=command))
    assert result["next"]["command"] == "ferry run -- COMMAND"


def test_a_rebuild_names_the_profile(report):
    report.file = report.file.with_name("it's $1")
    *make, compiler, _ = shlex.split(report.json(loop_of("write file", **SMALL))["next"]["command"])
    assert make == ["make", "clean", "all"]
    assert shlex.split(compiler.replace("$$", "$")) == [
        "CC=ferry",
        "cc",
        f"--cluster={report.file}",
    ]


@pytest.mark.parametrize(("program", "saved"), [("busybox", 0), ("true", 900)])
def test_a_static_program_is_not_sent_to_ferry_run(report, program, saved):
    profile = Profile(source="strace")
    edges = loop([profile.node("openat")], 1000, saved=900)
    result = report.json(profile.thread(edges, program=shutil.which(program)))
    assert result["totals"]["saved"] == saved
    assert result["next"]["remedy"] == ("run" if saved else "nothing")
    reasons = [each["reason"] for each in result["obstacles"]]
    assert reasons == ([] if saved else ["it is statically linked"])


@pytest.mark.parametrize(("program", "remedy"), [("go", "nothing"), ("true", "cluster")])
def test_a_go_program_is_not_sent_to_the_compiler(report, program, remedy):
    profile = Profile(source="strace")
    edges = loop([profile.node("write", "file")], 1000, **SMALL)
    assert remedies(report.json(profile.thread(edges, program=shutil.which(program)))) == [remedy]
