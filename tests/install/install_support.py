"""A system that a test may install into, and what every installation must be able to do."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from servers.served import Served

from bench.content import SMALL_PAGE
from bench.paths import BUILD
from bench.recipes import nginx
from bench.server import running
from bench.traffic import files

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/batch.c"

# Every write to these folders goes to memory that only this mount namespace has.
OVERLAY = """
mount -t tmpfs scratch "$1"
for folder in etc usr var; do
    mkdir "$1/$folder" "$1/$folder.work"
    mount -t overlay -o "lowerdir=/$folder,upperdir=$1/$folder,workdir=$1/$folder.work" - /$folder
done
mount -t tmpfs run /run
rm -f /var/lib/man-db/auto-update
echo ready
exec cat
"""


def output_of(*words, **options):
    result = subprocess.run([*map(str, words)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class System:
    def __init__(self, pid):
        self.enter = ["nsenter", f"--target={pid}", "--mount"]

    def run(self, *words, cwd="/", **options):
        return output_of(*self.enter, "env", "-C", cwd, *words, **options)

    def attempt(self, *words):
        return subprocess.run([*self.enter, *map(str, words)], capture_output=True, text=True)

    def hide(self, *folders):
        for folder in folders:
            self.run("mount", "-t", "tmpfs", "hidden", folder)

    def install(self, package):
        self.run("dpkg", "--install", package)
        return Installed("/usr/bin/ferry", self.enter)


@contextlib.contextmanager
def private_system(scratch):
    if os.geteuid() != 0:
        pytest.skip("mounts overlays")
    command = ["unshare", "--mount", "--propagation=private", "sh", "-ec", OVERLAY, "sh", scratch]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if holder.stdout.readline() != "ready\n":
            pytest.skip(f"cannot mount overlays: {holder.stderr.read()}")
        yield System(holder.pid)


class Installed:
    """As the `ferry` fixture, for an installation."""

    def __init__(self, command, enter=()):
        self.words = [*enter, str(command)]

    def run(self, *options):
        return [*self.words, "run", *options, "--"]

    def stat(self, pid):
        return json.loads(output_of(*self.words, "stat", "--json", pid))


def install_build(prefix, runner=output_of):
    runner("cmake", "--install", BUILD, "--prefix", prefix)


def assert_saves_entries(served, load, pid=None):
    """Natively each call is a kernel entry. The load checks every byte."""
    before = served.ferry.stat(pid or served.server.pid)["totals"]
    load.wait_for_more()
    after = served.ferry.stat(pid or served.server.pid)["totals"]
    calls, entries = (after[name] - before[name] for name in ("calls", "kernel_entries"))
    assert 0 < entries < 0.8 * calls
    assert after["sendfiles_fused"] > before["sendfiles_fused"]


def assert_speeds_nginx_up(installed, site, library):
    with running(nginx(), site, installed.run()) as server:
        served = Served(installed, server, site)
        with served.under_load(files(SMALL_PAGE)) as load:
            assert_saves_entries(served, load)
        assert f" {library}\n" in Path(f"/proc/{server.pid}/maps").read_text()
        served.stop_gracefully()
        assert server.output() == ""


def folders_added(run, command, folder):
    """Builds and runs the example with `ferry cc`. Gives Ferry's -I, -L and -rpath options."""
    run(command, "cc", "-Werror", EXAMPLE, "-o", folder / "batch")
    run(command, "run", folder / "batch", folder / "settings", "size", "12")
    assert (folder / "settings").read_text().endswith("size=12\n")
    words = run("env", "FERRY_CLANG=echo", command, "cc", EXAMPLE).split()
    return [word for word in words if word.startswith(("-I", "-L", "-rpath"))]
