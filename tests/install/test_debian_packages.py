"""The packages, installed by dpkg into a private copy of the system."""

import contextlib
import dataclasses
import os
import re
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from install_support import (
    EXAMPLE,
    ROOT,
    assert_saves_entries,
    assert_speeds_nginx_up,
    folders_added,
    output_of,
)
from servers.served import Served

from bench.content import SMALL_PAGE
from bench.paths import BUILD
from bench.recipes import ACCESS_LOG, nginx
from bench.server import running, wait_until
from bench.traffic import files

LIBRARY = "/usr/lib/libferry-preload.so"
# A worker that retires closes its idle connections. The log shows whether a reply was lost too.
PATIENT_TRAFFIC = dataclasses.replace(files(SMALL_PAGE), retry=True)
# As a CGI server does: directly, with a cleared environment, and through a static program.
SPAWNER = """
until [ -e stop ]; do
    /bin/true && env -i /bin/true && busybox env /bin/true || echo "status $?" >&2
    echo
done >rounds
"""


def test_runtime_package_is_clean(packages, tmp_path):
    output_of("dpkg-deb", "--raw-extract", packages["ferry"], tmp_path)
    depends = output_of("dpkg-deb", "--field", packages["ferry"], "Depends")
    assert "libzydis" in depends
    assert not re.search("llvm|clang", depends)
    assert "activate-noawait ldconfig\n" in (tmp_path / "DEBIAN/triggers").read_text()
    for name in ("doc/ferry/copyright", "doc/ferry/changelog.gz", "man/man1/ferry.1.gz"):
        assert (tmp_path / "usr/share" / name).is_file()
    for line in output_of("dpkg-deb", "--contents", packages["ferry"]).splitlines():
        assert re.match(r"(drwxr-xr-x|-rw.r-.r-.|lrwxrwxrwx) root/root ", line)
    for file in filter(Path.is_file, tmp_path.rglob("*")):
        content = file.read_bytes()
        assert not any(bytes(folder) + b"/" in content for folder in (ROOT, BUILD)), file
        if content.startswith(b"\x7fELF"):
            assert ".symtab" not in output_of("readelf", "--sections", file)


def test_package_speeds_nginx_up_without_the_checkout(packages, system, site):
    ferry = system.install(packages["ferry"])
    system.hide(BUILD, ROOT)
    assert_speeds_nginx_up(ferry, site, LIBRARY)


def test_table_of_sites_is_renewed_with_glibc(packages, system):
    system.install(packages["ferry"])
    system.run("rm", f"{LIBRARY}.sites")
    system.run(
        "dpkg-trigger", "--by-package=libc6", "--no-await", "/lib/x86_64-linux-gnu/libc.so.6"
    )
    system.run("dpkg", "--triggers-only", "ferry")
    system.run("cmp", f"{LIBRARY}.sites", BUILD / "lib/libferry-preload.so.sites")


def test_compiling_with_the_packages(packages, system, tmp_path):
    system.install(packages["ferry"])
    assert folders_added(system.run, "ferry", tmp_path) == []
    assert system.run("pkg-config", "--cflags", "--libs", "ferry").split() == ["-lferry"]

    cluster = ["ferry", "cc", "-O2", "--cluster", EXAMPLE, "-o", tmp_path / "batch"]
    refused = system.attempt(*cluster)
    assert refused.returncode == 1
    assert "install the package ferry-plugin" in refused.stderr
    system.install(packages["ferry-plugin"])
    system.run(*cluster)
    system.run(tmp_path / "batch", tmp_path / "clustered", "size", "12")
    assert (tmp_path / "clustered").read_text() == "size=12\n"


@pytest.fixture
def older_package(packages, tmp_path):
    """Its control block has another version, and it calls an optimisation by another name."""
    tree = tmp_path / "older"
    output_of("dpkg-deb", "--raw-extract", packages["ferry"], tree)
    control = tree / "DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", "Version: 0.0.1", control.read_text()))
    library = tree / LIBRARY[1:]
    content = library.read_bytes().replace(b"shortcut\0", b"old-name\0")
    version = content.rindex(b"FERRYCTL") + 16
    library.write_bytes(content[:version] + struct.pack("I", 0) + content[version + 4 :])
    output_of("dpkg-deb", "-Znone", "--build", tree, tmp_path / "older.deb")
    return tmp_path / "older.deb"


@contextlib.contextmanager
def spawning(system, folder, *variables):
    """Starts programs all the while. None may fail or say a word."""
    command = [*system.enter, "env", "-C", folder, f"LD_PRELOAD={LIBRARY}", *variables]
    errors, rounds = folder / "errors", folder / "rounds"

    def wait_for_rounds():
        goal = rounds.stat().st_size + 3
        wait_until(lambda: rounds.stat().st_size >= goal, "more programs have run")

    with (
        errors.open("w") as stderr,
        subprocess.Popen([*command, "sh", "-c", SPAWNER], stderr=stderr) as spawner,
    ):
        try:
            wait_until(lambda: rounds.exists() or spawner.poll(), "programs are being started")
            wait_for_rounds()
            assert LIBRARY in Path(f"/proc/{spawner.pid}/maps").read_text()
            yield
            wait_for_rounds()
        finally:
            (folder / "stop").touch()
    assert (spawner.returncode, errors.read_text()) == (0, "")


def replace_processes(served, load):
    """A reload, and then nginx's own binary upgrade. Gives the new master."""
    old = served.workers()
    os.kill(served.server.pid, signal.SIGHUP)
    wait_until(lambda: (now := served.workers()) and not now & old, "the workers are new")
    load.wait_for_more()
    assert_is_deleted_but_used(served)

    old = set(served.server.own_pids())
    os.kill(served.server.pid, signal.SIGUSR2)
    wait_until(lambda: len(served.workers() - old) == 2, "a new master has a worker")
    os.kill(served.server.pid, signal.SIGQUIT)
    wait_until(lambda: not set(served.server.own_pids()) & old, "the old processes have left")
    load.wait_for_more()
    return int((served.server.folder / "server.pid").read_text())


def assert_is_deleted_but_used(served):
    [worker] = served.workers()
    assert f"{LIBRARY} (deleted)" in Path(f"/proc/{worker}/maps").read_text()


@contextlib.contextmanager
def busy_nginx(system, ferry, site):
    """Started as the systemd drop-in starts it. It may lose no reply, and log no complaint."""
    prefix = [*system.enter, "env", f"LD_PRELOAD={LIBRARY}"]
    with running(nginx(daemon="on", access_log=ACCESS_LOG), site, prefix) as server:
        served = Served(ferry, server, site)
        with served.under_load(PATIENT_TRAFFIC) as load:
            yield served, load
        served.stop_gracefully(int((server.folder / "server.pid").read_text()))
        assert served.logged_requests() == load.requests
        assert [line for line in server.output().splitlines() if "[notice]" not in line] == []


def test_upgrade_under_load(packages, older_package, system, site, tmp_path):
    ferry = system.install(older_package)
    with busy_nginx(system, ferry, site) as (served, load):
        with spawning(system, tmp_path, "FERRY_DISABLE=old-name"):
            system.install(packages["ferry"])
        old = served.server.pid
        assert "another version" in system.attempt("ferry", "stat", old).stderr
        for word in ("off", "on"):
            assert system.run("ferry", word, old) == f"Ferry is {word} in 2 processes.\n"
            load.wait_for_more()
        master = replace_processes(served, load)
        assert_saves_entries(served, load, master)


def test_removal_under_load(packages, system, site, ferry, tmp_path):
    system.install(packages["ferry"])
    with busy_nginx(system, ferry, site) as (served, load):
        with spawning(system, tmp_path):
            system.run("dpkg", "--purge", "ferry")
        assert (
            system.run("find", "/usr/lib", "/usr/bin", "-maxdepth", "1", "-name", "*ferry*") == ""
        )
        assert_saves_entries(served, load)
        master = replace_processes(served, load)
        assert "libferry" not in Path(f"/proc/{master}/maps").read_text()
