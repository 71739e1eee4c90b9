"""The container recipe, with namespaces in place of Docker; and any program as pid 1."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from install_support import ROOT, assert_saves_entries, output_of
from servers.served import Served

from bench.content import MIXED_FILES, SMALL_PAGE
from bench.recipes import Recipe
from bench.server import running
from bench.traffic import files

DOCKERFILE = (ROOT / "packaging/container/Dockerfile").read_text()


def instruction(name):
    return re.findall(rf"(?m)^{name} (.*)", DOCKERFILE)[-1]


def run_option(name):
    words = shlex.split(re.search(r"docker run .*", DOCKERFILE)[0])
    return words[words.index(name) + 1]


def as_container_user():
    user, group = instruction("USER").split(":")
    assert (run_option("--cap-drop"), run_option("--security-opt")) == ("ALL", "no-new-privileges")
    identity = [f"--reuid={user}", f"--regid={group}", "--clear-groups"]
    return ["setpriv", *identity, "--bounding-set=-all", "--inh-caps=-all", "--no-new-privs"]


def container(ferry):
    """Only the address differs from the recipe's, as if by `-p`."""
    config, place = instruction("COPY").split()
    publish = f'sed "s/listen {instruction("EXPOSE")};/listen @address@;/" "$0" >@folder@/config'
    assert " --read-only " in DOCKERFILE
    return Recipe(
        (
            *("sh", "-c", f'{publish} && exec "$@"', str(ROOT / config)),
            *("bwrap", "--unshare-pid", "--as-pid-1", "--clearenv", "--chdir", "/"),
            *("--setenv", "PATH", "/usr/sbin:/usr/bin"),
            *("--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"),
            *("--perms", "1777", "--tmpfs", run_option("--tmpfs")),
            *("--ro-bind", "@site@", run_option("-v").split(":")[1]),
            *("--ro-bind", "@folder@/config", place),
            *("--tmpfs", "/run", "--ro-bind", ferry.program("refuse"), "/run/refuse"),
            *("--remount-ro", "/run"),
            *as_container_user(),
            *("/run/refuse", "io_uring", "EPERM"),
            *json.loads(instruction("ENTRYPOINT")),
            *json.loads(instruction("CMD")),
        )
    )


@pytest.mark.parametrize("stop", [instruction("STOPSIGNAL"), "SIGTERM"])
def test_recipe(packages, system, ferry, site, stop):
    installed = system.install(packages["ferry"])
    with running(container(ferry), site, system.enter) as server:
        first = int(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text())
        status = Path(f"/proc/{first}/status").read_text()
        for line in ("Name:\tnginx", f"NSpid:.*\t{first}\t1", "NoNewPrivs:\t1", "Seccomp:\t2"):
            assert re.search(f"(?m)^{line}$", status)
        assert set(re.findall(r"Cap\w+:\t(\w+)", status)) == {"0" * 16}
        assert not os.access(f"/proc/{first}/root/etc", os.W_OK)

        served = Served(installed, server, site)
        served.work(files(*MIXED_FILES[:100]))
        with served.under_load(files(SMALL_PAGE)) as load:
            assert_saves_entries(served, load, first)
        stat = installed.stat(first)
        assert {each["state"] for each in stat["processes"]} == {"on"}
        assert "ring" not in {each["engine"] for each in stat["processes"]}

        yama = Path("/proc/sys/kernel/yama/ptrace_scope")
        if not yama.exists() or yama.read_text() == "0\n":
            docker_exec = ["nsenter", f"--target={first}", "--mount", "--pid", *as_container_user()]
            inside = json.loads(output_of(*docker_exec, "ferry", "stat", "--json", "1"))
            assert inside["totals"]["sendfiles_fused"] == stat["totals"]["sendfiles_fused"]

        os.kill(first, signal.Signals[stop])
        assert server.launched.wait(30) == 0
        assert server.output() == ""


@pytest.fixture(params=["native", "ferry"])
def first_process(request, ferry):
    """Runs first_process.py as pid 1. Gives its status, and all that it sent after the warm-up."""
    unshare = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child"]
    if subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("this host refuses namespaces")
    launcher = ["env", "FERRY_TEST_EAGER=1", *ferry.run()] if request.param == "ferry" else []

    def run(ending, sent_signal=None):
        script = [sys.executable, "-S", Path(__file__).parent / "first_process.py", ending]
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            socket.create_connection(listener.getsockname(), timeout=60) as client,
            subprocess.Popen([*unshare, *launcher, *script], stdin=listener) as outer,
        ):
            try:
                client.sendall(b"?")
                assert client.recv(1) == b"!"
                first = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
                assert not launcher or ferry.stat(first)["totals"]["sends_held"] > 0
                if sent_signal:
                    os.kill(first, sent_signal)
                client.sendall(b"?")
                with client.makefile("rb") as rest:
                    return rest.read(), outer.wait(30)
            finally:
                outer.kill()

    return run


@pytest.mark.parametrize("name", ["SIGTERM", "SIGQUIT", "SIGFPE", "SIGSEGV"])
def test_pid_1_ignores_a_signal_without_a_handler(first_process, name):
    assert first_process("exit", signal.Signals[name]) == (b"last words", 0)


@pytest.mark.parametrize(
    ("ending", "fatal"), [("abort", signal.SIGSEGV), ("divide", signal.SIGFPE)]
)
def test_pid_1_flushes_when_it_crashes(first_process, ending, fatal):
    assert first_process(ending) == (b"last words", -fatal)


def test_child_of_pid_1_flushes_when_a_signal_ends_it(first_process):
    assert first_process("child") == (b"last words", signal.SIGVTALRM)
