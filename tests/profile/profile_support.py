"""Runs `ferry profile`, and reads its file without Ferry's help."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bench import processes

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def python(script):
    return [sys.executable, "-I", "-S", "-c", f"import os, sys, time\n{script}"]


class Profile:
    def __init__(self, text):
        self.text = text
        self.document = json.loads(text)

    def __getitem__(self, field):
        return self.document[field]

    def edges(self, call=None, threads=None):
        """Each has the fields of the node that it leads to as well."""
        for thread in threads or self["threads"]:
            for edge in thread["edges"]:
                node = self["nodes"][edge["to"]]
                if call in (None, node["call"]):
                    yield edge | node

    def total(self, call, field="calls"):
        return sum(edge.get(field, 0) for edge in self.edges(call))

    def errors(self, call=None):
        return sum((Counter(edge.get("errors")) for edge in self.edges(call)), Counter())

    def tally(self, key, call=None, threads=None):
        counts = Counter()
        for edge in self.edges(call, threads):
            counts[key(edge)] += edge.get("calls", 0)
        return counts

    def counts(self, threads=None):
        return self.tally(lambda edge: edge["call"], threads=threads)

    def threads_with(self, call):
        return [thread for thread in self["threads"] if self.counts([thread])[call]]

    def site(self, edge):
        return self["sites"][edge["site"]]


class Profiler:
    def __init__(self, command, folder):
        self.command = command
        self.folder = folder
        self.file = folder / "profile"

    def prefix(self, output=None):
        return [self.command, "profile", "-o", str(output or self.file), "--"]

    @contextlib.contextmanager
    def started(self, *command, output=None, launcher=(), **how):
        """Whatever is left of its session is killed afterwards."""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [*launcher, *self.prefix(output), *command],
            cwd=self.folder,
            text=True,
            start_new_session=True,
            **streams | how,
        ) as process:
            try:
                yield process
            finally:
                for member in processes.session_members(process.pid):
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(member.pid, signal.SIGKILL)

    def run(self, *command, input="", **how):
        with self.started(*command, **how) as process:
            output, errors = process.communicate(input, timeout=60)
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def profile(self):
        return Profile(self.file.read_text())

    def record(self, *command):
        result = self.run(*command)
        assert result.returncode == 0, result.stderr
        profile = self.profile()
        assert profile["lost_calls"] == 0
        return profile

    def report(self, file=None):
        words = [self.command, "report", "--json", file or self.file]
        return json.loads(subprocess.check_output(words, timeout=60))
