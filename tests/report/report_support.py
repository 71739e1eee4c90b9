"""Profiles that are written by hand, and the report on them."""

import json
import subprocess
from itertools import pairwise

# Whatever means something to a terminal, a shell, DOT, XML or HTML.
AWKWARD = "\"'\\N\\&lt;&</script><img>$x\x1b[2J\né\\"
AWKWARD_SHOWN = "\"'\\N\\&lt;&</script><img>$x\\x1b[2J\\x0a\\xc3\\xa9\\"


class Profile:
    def __init__(self, **fields):
        self.document = {
            "format": "ferry-profile",
            "version": 1,
            "command": ["server"],
            "seconds": 1,
            "sites": [],
            "nodes": [],
            "threads": [],
        } | fields

    def node(self, call, kind="none", site=None, **fields):
        sites, nodes = self.document["sites"], self.document["nodes"]
        if site:
            fields["site"] = len(sites)
            sites.append(site)
        nodes.append({"call": call, "kind": kind} | fields)
        return len(nodes) - 1

    def thread(self, edges, **fields):
        self.document["threads"].append({"program": "server", "pid": 1, "edges": edges} | fields)
        return self


def site(function="", file="", line=0, module="/usr/bin/server"):
    frames = [{"function": function, "file": file, "line": line}] if function else []
    return {"module": module, "address": 0x1234, "frames": frames}


def path(nodes, calls, **weight):
    return [{"from": a, "to": b, "calls": calls} | weight for a, b in pairwise(nodes)]


def loop(nodes, calls, **weight):
    return path([*nodes, nodes[0]], calls, **weight)


def loop_of(*calls, **weight):
    """Each call is a name and a kind, such as "read file"."""
    profile = Profile()
    return profile.thread(loop([profile.node(*call.split()) for call in calls], 1000, **weight))


def web_server(**fields):
    """200 calls of start-up, then 1,000 requests in 100 turns."""
    profile = Profile(**fields)
    send = profile.node("writev", "connection", site("reply(int) const", "/src/out.cpp", 12))
    cork = profile.node("setsockopt", "connection", site("push"), detail="cork")
    receive = profile.node("recvfrom", "connection", site())
    wait = profile.node("epoll_wait", "event")
    start = [profile.node("mmap", site=site(f"start{i}")) for i in range(200)]
    return profile.thread(
        path([None, *start, wait], 1)
        + path([wait, receive], 100, ns=100_000)
        + path([receive, cork], 1000, ns=2_000_000, saved=1000)
        + path([cork, send], 1000, ns=5_000_000, bytes=2048_000, errors={"EAGAIN": 7})
        + path([send, receive], 900, ns=900_000)
        + path([send, wait], 100, ns=900_000_000, waits=90, wait_ns=899_990_000)
    )


def awkward_profile():
    profile = Profile(
        command=[AWKWARD, AWKWARD], ending=AWKWARD, gaps=[{"program": AWKWARD, "reason": AWKWARD}]
    )
    nodes = [
        profile.node(AWKWARD, site=site(AWKWARD, AWKWARD, 1, AWKWARD)),
        profile.node("read", site=site('"\\N&lt;<b>\\', "\\G&#65;'.c", 2)),
        profile.node("write", site=site("std::vector<" * 2000, "f" * 2000, 3)),
    ]
    return profile.thread(loop(nodes, 1000, saved=500, errors={AWKWARD: 1}), program=AWKWARD)


class Reporter:
    def __init__(self, command, folder):
        self.command = command
        self.file = folder / "profile"
        self.page = folder / "page.html"

    def run(self, profile, *options, **how):
        is_log = isinstance(profile, bytes)
        self.file.write_bytes(profile if is_log else json.dumps(profile.document).encode())
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how
        words = [self.command, "report", self.file, *options]
        return subprocess.run(words, encoding="ascii", timeout=60, **how)

    def text(self, profile, *options):
        result = self.run(profile, *options)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def json(self, profile):
        return json.loads(self.text(profile, "--json"))

    def html(self, profile):
        assert self.text(profile, "--html", self.page) == ""
        return self.page.read_text()
