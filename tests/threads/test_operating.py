"""What an operator sets, and sees of a process whose threads are borrowed."""

import contextlib
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest
from support.debugger import gdb
from support.driver import NATIVE, Setup, run_scenario
from thread_support import BY_LOAD, CROWD_SIZE, await_end_of_carriers, await_rise, setups

CPUS = sorted(os.sched_getaffinity(0))
MAY_DUMP_CORE = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
PERIOD_US = 100_000
by_load = setups(BY_LOAD[0])


def carriers_started(ferry, *options, outside=()):
    """In a process whose load lasts until it has carriers."""
    outcome = run_scenario(
        ferry,
        "thread-scenarios",
        "load_is_served",
        Setup("direct", eager=False),
        options=["--threads", *options],
        outside=outside,
        visits=[lambda pid: await_rise(ferry, pid, "thread_switches")],
    )
    return outcome.total("carriers_started")


def on_cpus(count):
    if count > len(CPUS):
        pytest.skip(f"needs {count} processors")
    return ["taskset", "--cpu-list", ",".join(map(str, CPUS[:count]))]


@contextlib.contextmanager
def cpu_group(cores):
    """The words that put a command in a new cgroup with that quota."""
    quota = int(cores * PERIOD_US)
    version_1 = Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists()
    group = Path("/sys/fs/cgroup", "cpu" if version_1 else "", f"ferry-test-{os.getpid()}")
    with contextlib.ExitStack() as clean_up:
        try:
            group.mkdir()
            clean_up.callback(group.rmdir)
            if version_1:
                (group / "cpu.cfs_quota_us").write_text(str(quota))
            else:
                (group / "cpu.max").write_text(f"{quota} {PERIOD_US}")
        except OSError as error:
            pytest.skip(f"cannot make a cgroup: {error}")
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs"]


@pytest.mark.parametrize("count", [1, 2])
def test_one_carrier_for_each_allowed_core(ferry, count):
    assert carriers_started(ferry, outside=on_cpus(count)) == count


@pytest.mark.parametrize(("cores", "count"), [(0.9, 1), (1.2, 2), (5, 2)])
def test_quota_limits_the_carriers(ferry, cores, count):
    with cpu_group(cores) as in_group:
        assert carriers_started(ferry, outside=[*in_group, *on_cpus(2)]) == count


def test_option_overrides_the_cores(ferry):
    assert carriers_started(ferry, "--carriers", "5", outside=on_cpus(1)) == 5


def test_nothing_is_borrowed_without_the_option(ferry):
    outcome = run_scenario(
        ferry,
        "thread-scenarios",
        "load_is_served",
        Setup("direct", eager=False),
        options=["--carriers", "2"],
        visits=[lambda pid: await_rise(ferry, pid, "calls", by=1000 * CROWD_SIZE)],
    )
    assert outcome.total("carriers_started") == outcome.total("threads_borrowed") == 0


@by_load
def test_light_load_starts_no_carrier(ferry, setup):
    outcome = run_scenario(ferry, "thread-scenarios", "readers_share_a_socket", setup)
    assert outcome.total("carriers_started") == 0


@by_load
def test_stat_shows_switches_and_trips(ferry, crowd):
    def read_stat(pid):
        subprocess.run([ferry.command, "off", str(pid)], check=True)
        await_end_of_carriers(pid)
        text = subprocess.check_output([ferry.command, "stat", str(pid)], text=True)
        assert re.search(r"\nThreads\n +[\d,]+  times a carrier took up a thread", text), text
        assert re.search(r"\nTrips home\n(.+\n)* +[\d,]+  because the carriers ended", text), text

    crowd("load_is_visited", "home_for_stop", visits=[read_stat])


@setups(*BY_LOAD)
def test_off_ends_the_carriers_and_on_brings_them_back(ferry, crowd, await_carrying):
    def switch_off_and_on(pid):
        subprocess.run([ferry.command, "off", str(pid)], check=True)
        await_end_of_carriers(pid)
        switches = ferry.stat(pid)["totals"]["thread_switches"]
        await_rise(ferry, pid, "calls", by=100 * CROWD_SIZE)
        assert ferry.stat(pid)["totals"]["thread_switches"] == switches
        subprocess.run([ferry.command, "on", str(pid)], check=True)
        await_carrying(pid)

    crowd("load_is_visited", "home_for_stop", visits=[switch_off_and_on])


def expect_every_stack(backtraces):
    """A thread that is running at that moment shows on its carrier."""
    threads = re.split(r"^Thread \d+ ", backtraces, flags=re.MULTILINE)[1:]
    serving = [thread for thread in threads if " serve_connection " in thread]
    assert len(serving) >= CROWD_SIZE, backtraces
    assert "corrupt stack" not in backtraces, backtraces


@setups(NATIVE, BY_LOAD[0])
def test_gdb_shows_every_stack_of_a_live_process(crowd):
    def attach(pid):
        expect_every_stack(gdb(["thread apply all backtrace"], "-p", str(pid)))

    crowd("load_is_visited", visits=[attach])


@setups(NATIVE, BY_LOAD[0])
def test_gdb_shows_every_stack_in_a_core_dump(ferry, crowd):
    if Path("/proc/sys/kernel/core_pattern").read_text() != "core\n" or not MAY_DUMP_CORE:
        pytest.skip("core dumps are off, or go elsewhere")

    def read_core(pid):
        [core] = Path(f"/proc/{pid}/cwd").glob("core*")
        program = ferry.program("thread-scenarios")
        backtraces = gdb(["backtrace", "thread apply all backtrace"], program, str(core))
        assert " get_borrowed_and_crash " in backtraces.partition("\nThread ")[0], backtraces
        expect_every_stack(backtraces)

    crowd("load_ends_in_a_crash", visits=[read_core], outside=["prlimit", "--core=unlimited"])
