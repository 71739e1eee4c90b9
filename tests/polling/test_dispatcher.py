"""The example after Shenango's I/O kernel, and its benchmark."""

import contextlib
import functools
import os
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bench import paths

CORES = sorted(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(len(CORES) < 2, reason="the example needs two cores")
in_both_forms = pytest.mark.parametrize("form", ["dedicated", "interrupts"])

WORD = 2**64
PATIENCE = 30
NOBODY = 65534


def rotated(word, bits):
    return (word << bits | word >> 64 - bits) % WORD


def work(seed, rounds):
    """What examples/work.h should compute."""
    a, b, c, d = seed, ~seed % WORD, 1, 2
    for _ in range(rounds):
        a, c = (a + b) % WORD, (c + d) % WORD
        b, d = rotated(b, 13) ^ a, rotated(d, 16) ^ c
        c, a = (c + b) % WORD, (a + d) % WORD
        b, d = rotated(b, 17) ^ c, rotated(d, 21) ^ a
    return a ^ b ^ c ^ d


def digest(values):
    return functools.reduce(lambda so_far, value: (so_far * 1000003 + value) % WORD, values, 0)


def command(ferry, form, options):
    program = "dispatcher" if form == "interrupts" else "dispatcher-plain"
    return [ferry.root / "examples/bin" / program, *options.split(), form]


def finish(words, **how):
    return subprocess.run(words, capture_output=True, text=True, timeout=PATIENCE, **how)


def figures(ferry, form, options):
    done = finish(command(ferry, form, options))
    assert (done.returncode, done.stderr) == (0, "")
    pairs = map(str.split, done.stdout.splitlines())
    return {name: float(value) if "." in value else int(value) for name, value in pairs}


def assert_all_answered(run, rounds):
    assert run["replies"] == run["requests"] > 0
    assert run["reply_digest"] == digest(work(number, rounds) for number in range(run["requests"]))


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.002)
    return result


def status(pid, field):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(f"{field}:"))


@contextlib.contextmanager
def running(ferry, form, options):
    """Gives the dispatcher, and its worker's process id, once both are on their cores."""
    words = command(ferry, form, f"--seconds 100 {options}")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as dispatcher:
        try:
            pid = dispatcher.pid
            wait_for(lambda: os.sched_getaffinity(pid) == {CORES[0]})
            yield dispatcher, int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        finally:
            dispatcher.kill()


@in_both_forms
def test_each_request_is_answered_once(ferry, form):
    run = figures(ferry, form, "--seconds 0.05 --rate 100000 --work 3")
    assert_all_answered(run, rounds=3)
    assert 4700 < run["requests"] < 5300
    assert 0 < run["p50_us"] <= run["p99_us"]


@in_both_forms
def test_full_rings_lose_nothing(ferry, form):
    # The grant is put off, so the rings fill however fast the worker is.
    run = figures(ferry, form, "--seconds 0.001 --rate 1e7 --work 2 --grant-after 2000")
    assert run["full_polls"] > 0
    assert_all_answered(run, rounds=2)


def test_the_schedule_depends_on_the_seed_alone(ferry):
    def requests(form, seed):
        return figures(ferry, form, f"--seconds 0.01 --rate 1e6 --work 1 --seed {seed}")["requests"]

    assert requests("dedicated", 7) == requests("interrupts", 7) != requests("dedicated", 8)


@in_both_forms
def test_no_grant_is_lost_when_it_races_with_going_to_sleep(ferry, form):
    eager = "--grant-after 0 --take-back-after 0 --interval 500"
    run = figures(ferry, form, f"--seconds 0.1 --rate 50000 --work 1 {eager}")
    assert run["grants"] == run["take_backs"] > 0
    assert_all_answered(run, rounds=1)


@in_both_forms
def test_no_core_is_granted_before_the_delay_has_passed(ferry, form):
    run = figures(ferry, form, "--seconds 0.001 --rate 1e5 --work 1 --grant-after 30000")
    assert run["grants"] == 1
    assert run["p50_us"] > 28000  # a lower bound, which a busy machine cannot break


@in_both_forms
def test_no_core_is_granted_without_requests(ferry, form):
    run = figures(ferry, form, "--seconds 0.01 --rate 0")
    assert run["polls"] > 0
    assert run["requests"] == run["grants"] == 0


@in_both_forms
def test_the_worker_sleeps_in_the_kernel_between_requests(ferry, form):
    with running(ferry, form, "--rate 500") as (_, worker):
        assert os.sched_getaffinity(worker) == {CORES[1]}
        assert wait_for(lambda: int(status(worker, "voluntary_ctxt_switches")) > 10)


def test_the_handler_dispatches_with_no_thread_or_signal(ferry):
    with running(ferry, "interrupts", "--rate 500") as (dispatcher, worker):
        wait_for(lambda: int(status(worker, "voluntary_ctxt_switches")) > 3)
        assert status(dispatcher.pid, "Threads") == "1"
        assert int(status(dispatcher.pid, "SigCgt"), 16) == 0


def test_the_sort_is_right_while_it_hosts_the_dispatcher(ferry):
    run = figures(ferry, "interrupts", "--seconds 0.02 --interval 500")
    assert run["batch_result"] == digest(sorted(work(key, 4) for key in range(2**15)))


@pytest.mark.parametrize("batch", ["sort", "hash"])
def test_the_batch_result_is_that_of_the_job_alone(ferry, batch):
    options = f"--seconds 0.02 --batch {batch}"
    hosting, alone = (figures(ferry, form, options) for form in ("interrupts", "alone"))
    assert hosting["batch_result"] == alone["batch_result"]


@in_both_forms
@pytest.mark.parametrize("rate", [0, 10000])
def test_a_dead_worker_is_reported(ferry, form, rate):
    with running(ferry, form, f"--rate {rate}") as (dispatcher, worker):
        os.kill(worker, signal.SIGKILL)
        assert dispatcher.wait(PATIENCE) == 1
        assert "the worker died: Killed" in dispatcher.stderr.read()


def test_the_worker_ends_with_its_parent(ferry):
    with running(ferry, "interrupts", "--rate 0") as (dispatcher, worker):
        with open(os.pidfd_open(worker)) as ending:
            dispatcher.kill()
            if not (ended := select.select([ending], [], [], PATIENCE)[0]):
                signal.pidfd_send_signal(ending.fileno(), signal.SIGKILL)
        assert ended


@pytest.mark.parametrize(
    ("form", "options", "message"),
    [
        ("sideways", "", "usage: dispatcher"),
        ("dedicated", "alone", "usage: dispatcher"),
        ("dedicated", "--colour", "usage: dispatcher"),
        ("dedicated", "--rate=-1", "--rate takes a number from 0"),
        ("dedicated", "--rate=nan", "--rate takes a number from 0"),
        ("dedicated", "--work=", "--work takes a number"),
        ("dedicated", "--seconds=1s", "--seconds takes a number"),
        ("interrupts", "--interval=499", "--interval takes a number from 500"),
        ("alone", "--batch=mine", "--batch takes sort or hash"),
    ],
)
def test_bad_arguments_are_explained(ferry, form, options, message):
    done = finish(command(ferry, form, options))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_one_core_is_too_few(ferry):
    done = finish(["taskset", "--cpu-list", str(CORES[0]), *command(ferry, "interrupts", "")])
    assert done.returncode == 1
    assert "needs two cores" in done.stderr


def test_a_build_without_probes_says_so(ferry):
    done = finish([ferry.root / "examples/bin/dispatcher-plain", "interrupts"])
    assert done.returncode == 1
    assert "ferry cc --interrupts" in done.stderr


def test_only_realtime_needs_a_privilege_and_names_it(ferry):
    def unprivileged(options):
        return finish(
            command(ferry, "dedicated", f"--seconds 0.01 {options}"),
            user=NOBODY if os.geteuid() == 0 else None,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_RTPRIO, (0, 0)),
            env={"LD_LIBRARY_PATH": str(ferry.root / "lib")},
        )

    assert unprivileged("").returncode == 0
    done = unprivileged("--realtime")
    assert done.returncode == 1
    assert "CAP_SYS_NICE" in done.stderr


def test_realtime_raises_the_worker_alone(ferry):
    if finish(["chrt", "--fifo", "1", "true"]).returncode != 0:
        pytest.skip("needs CAP_SYS_NICE")
    with running(ferry, "interrupts", "--rate 0 --realtime") as (dispatcher, worker):
        wait_for(lambda: os.sched_getscheduler(worker) == os.SCHED_FIFO)
        assert os.sched_getscheduler(dispatcher.pid) != os.SCHED_FIFO


def test_the_benchmark_tabulates_capacity_and_both_loads():
    options = ["--only=dispatcher", "--work=1", "--seconds=0.02", "--turns=1"]
    done = finish([sys.executable, "-m", "bench.polling", *options], cwd=paths.SOURCE.parent)
    assert done.returncode == 0, done.stderr
    rows = [line.split("|")[1:-1] for line in done.stdout.splitlines() if line.startswith("|")]
    assert [len(row) for row in rows if row[0].strip() == "1"] == [4, 9, 9]
