"""Debian's units with Ferry's package and drop-ins. These tests change the system that they run on.

So the file has no name that pytest collects: `make test-systemd` runs it in a guest.
"""

import contextlib
import dataclasses
import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest

from bench import database
from bench.content import MEDIUM_PAGE, MIXED_FILES, SMALL_PAGE
from bench.paths import BUILD, CONFIGS, FERRY
from bench.server import wait_until
from bench.tools import output_of
from bench.traffic import Oltp, files, memcached_get_and_set, redis_get
from tests.guest import debs
from tests.guest.service import Service, reload_units
from tests.servers.served import Served

pytestmark = pytest.mark.skipif(not Path("/run/job/command").exists(), reason="this is no guest")

DROP_INS = Path("/usr/share/ferry/systemd")
# A worker that is told to end closes its idle connections.
PAGES = dataclasses.replace(
    files(SMALL_PAGE, MEDIUM_PAGE, *MIXED_FILES[:8], connections=20), retry=True
)
TROUBLE = r"\[(alert|emerg|\w+:(emerg|alert|crit)|ERROR)\]|exit signal|exited on signal|ld\.so:"
ERROR_LOGS = [Path(f"/var/log/{name}/error.log") for name in ("nginx", "apache2")]

# Each of these makes systemd install a seccomp filter, or takes capabilities away.
HARDENING = """[Service]
CapabilityBoundingSet=CAP_IPC_LOCK CAP_DAC_OVERRIDE CAP_AUDIT_WRITE
LockPersonality=yes
NoNewPrivileges=yes
PrivateDevices=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
"""


@dataclasses.dataclass(frozen=True)
class Unit(Service):
    traffic: object
    fast_paths: tuple = ()
    drop_in: str = ""


NGINX = Unit("nginx", 80, PAGES, ("corks_dropped", "opens_saved"), "nginx.conf")
APACHE = Unit("apache2", 80, PAGES, ("thread_switches", "opens_saved"), "apache2.conf")
MARIADB = Unit("mariadb", 3306, Oltp("oltp_point_select", 20), ("thread_switches",), "mariadb.conf")
REDIS = Unit("redis-server", 6379, redis_get(), drop_in="nginx.conf")
MEMCACHED = Unit("memcached", 11211, memcached_get_and_set(), drop_in="apache2.conf")


def units(*chosen):
    return pytest.mark.parametrize("unit", chosen, indirect=True, ids=lambda unit: unit.name)


def install_ferry():
    output_of("dpkg", "--install", debs.newest("ferry", BUILD / "packages"))


def stat(pid):
    """By the build's command, which outlives the package."""
    return json.loads(output_of(str(FERRY), "stat", "--json", str(pid)))


@pytest.fixture(scope="session")
def servers(site, tmp_path_factory):
    """Debian's settings, with the benchmark's site and table."""
    Path("/usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    Path("/usr/sbin/policy-rc.d").chmod(0o755)
    Path("/var/lib/man-db/auto-update").unlink(missing_ok=True)  # It would take minutes.
    output_of(
        "dpkg", "--install", "--no-triggers", "--skip-same-version", *map(debs.newest, debs.APACHE)
    )
    output_of("mount", "--bind", str(site), "/var/www/html")

    folder = tmp_path_factory.mktemp("mariadb")
    database.provide_data(folder, debs.FOLDER)
    output_of("mount", "--bind", str(folder / "data"), "/var/lib/mysql")
    MARIADB.control("start")
    output_of("mariadb", "--execute", (CONFIGS / "mariadb-start.sql").read_text())
    MARIADB.control("stop")


@pytest.fixture
def unit(request, servers):
    """With its drop-in linked, and not yet started."""
    unit = request.param
    if not DROP_INS.exists():
        install_ferry()
    for log in ERROR_LOGS:
        log.write_text("")
    unit.drop_ins.mkdir()
    (unit.drop_ins / "ferry.conf").symlink_to(DROP_INS / unit.drop_in)
    reload_units()
    yield unit
    shutil.rmtree(unit.drop_ins)
    unit.control("stop")


@pytest.fixture
def served(unit, site):
    return Served(None, unit, site)


def assert_rows_are_right():
    """sysbench does not look at what it gets."""
    ids = range(1, 5001)
    rows = output_of("mariadb", "-Ne", f"SELECT c FROM sbtest.sbtest1 WHERE id <= {len(ids)}")
    assert rows.split() == [hashlib.sha512(b"%d" % id).hexdigest()[:119] for id in ids]


@contextlib.contextmanager
def under_load(served):
    with served.under_load(served.server.traffic, warm_up=500) as load:
        yield load
        if served.server == MARIADB:
            assert_rows_are_right()


def await_fast_paths(unit, load):
    pid = unit.pid
    before = stat(pid)["totals"]

    def all_have_risen():
        load.wait_for_more(500)
        now = stat(pid)["totals"]
        return all(now[counter] > before[counter] for counter in unit.fast_paths)

    wait_until(all_have_risen, f"{unit.fast_paths} rise", 120)
    assert {(each["state"], each["reason"]) for each in stat(pid)["processes"]} == {("on", None)}


def reload_workers(served):
    old = served.workers()
    served.server.control("reload")
    wait_until(lambda: not old & served.workers(), "the old workers have ended", 120)


def assert_state(unit, state):
    properties = unit.properties()
    found = [properties[name] for name in ("ActiveState", "Result", "NRestarts")]
    assert found == [state, "success", "0"]
    for log in ERROR_LOGS:
        assert not re.search(TROUBLE, log.read_text())


def assert_healthy(unit):
    assert_state(unit, "active")
    assert not re.search(TROUBLE, unit.output())


def assert_stops_cleanly(unit):
    unit.control("stop")
    assert_state(unit, "inactive")
    assert not unit.own_pids()


def has_loaded_ferry(unit):
    return "libferry" in Path(f"/proc/{unit.pid}/maps").read_text()


@units(NGINX, APACHE, MARIADB)
def test_drop_in_changes_only_the_environment(unit):
    with_ferry = unit.properties()
    (unit.drop_ins / "ferry.conf").unlink()
    reload_units()
    without = unit.properties()
    # systemd lists dependencies in no fixed order.
    changed = {name for name in without if {*with_ferry[name].split()} != {*without[name].split()}}
    assert changed == {"Environment", "DropInPaths"}
    assert set(without["Environment"].split()) < set(with_ferry["Environment"].split())


@units(NGINX, APACHE, MARIADB)
def test_start_reload_restart_and_stop(unit, served):
    for verb in ("start", "restart"):
        unit.control(verb)
        with under_load(served) as load:
            await_fast_paths(unit, load)
            if unit.properties()["CanReload"] == "yes":
                reload_workers(served)
                await_fast_paths(unit, load)
        assert_healthy(unit)
    assert_stops_cleanly(unit)


@units(NGINX, APACHE, MARIADB)
def test_package_is_replaced_and_removed_under_load(unit, served):
    unit.control("start")
    pid = unit.pid
    with under_load(served) as load:
        await_fast_paths(unit, load)
        install_ferry()
        assert "libferry-preload.so (deleted)" in Path(f"/proc/{pid}/maps").read_text()
        await_fast_paths(unit, load)
        output_of("dpkg", "--remove", "ferry")
        if unit.properties()["CanReload"] == "yes":
            reload_workers(served)
        await_fast_paths(unit, load)
    assert unit.pid == pid
    assert_healthy(unit)

    unit.control("restart")
    assert not has_loaded_ferry(unit)
    with under_load(served):
        pass
    assert "LD_PRELOAD" not in unit.properties()["Environment"]
    assert_healthy(unit)
    assert_stops_cleanly(unit)


@units(MARIADB)
@pytest.mark.parametrize("hardening", ["", HARDENING], ids=["stock", "filtered"])
def test_every_thread_has_the_units_capabilities_and_filters(unit, served, hardening):
    (unit.drop_ins / "hardening.conf").write_text(hardening)
    reload_units()
    unit.control("start")
    with under_load(served) as load:
        await_fast_paths(unit, load)
        powers = set()
        for task in Path(f"/proc/{unit.pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                status = (task / "status").read_text()
                powers.add(tuple(re.findall(r"^(?:CapEff|Seccomp):\t(\w+)", status, re.M)))
    only_ipc_lock = f"{1 << 14:016x}"
    assert powers == {(only_ipc_lock, "2" if hardening else "0")}
    assert_healthy(unit)
    assert_stops_cleanly(unit)


@units(REDIS, MEMCACHED)
def test_unit_that_denies_write_execute_runs_natively(unit, served):
    for verb in ("start", "restart"):
        unit.control(verb)
        wait_until(lambda: output_of("ss", "-Hltn", f"sport = {unit.port}"), "it listens", 120)
        with under_load(served):
            if unit == MEMCACHED:  # Ferry has left in the script that starts it.
                assert not has_loaded_ferry(unit)
            else:
                [process] = stat(unit.pid)["processes"]
                assert (process["state"], process["reason"]) == ("native", "write_execute_denied")
        assert_healthy(unit)
    assert_stops_cleanly(unit)
