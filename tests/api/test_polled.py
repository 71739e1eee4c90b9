"""`ferry run --engine polled`. The hazards, differential and servers suites run on it too."""

import subprocess

import pytest
from api_support import CORES, needs_two_cores, run
from support.driver import POLLED, POLLED_BORROWED, run_scenario

each_setup = pytest.mark.parametrize("setup", [POLLED, POLLED_BORROWED], ids=str)
ON_FIRST_CORE = ["--syscall-cores", str(CORES[0])]


@needs_two_cores
@each_setup
def test_threads_are_pinned_and_sleep_and_end(ferry, setup):
    outcome = run(ferry, "polled_threads_sleep_and_end", setup, options=ON_FIRST_CORE)
    assert outcome.total("sends_posted") > outcome.total("posts_taken_back")


@needs_two_cores
@each_setup
def test_threads_lose_privilege(ferry, setup):
    outcome = run(ferry, "polled_setuid", setup, user="root", options=ON_FIRST_CORE)
    outcome.expect_counted("sends_posted")


@each_setup
def test_one_core(ferry, setup):
    one_core = ["taskset", "--cpu-list", str(CORES[0])]
    outcome = run_scenario(ferry, "hazard-scenarios", "plain_service", setup, outside=one_core)
    outcome.expect_counted("sends_held")


@pytest.mark.parametrize("cores", ["x", "-1", "0,", "0-", "1-0", "0 1", "1023", "9" * 30])
def test_bad_cores_are_refused(ferry, cores):
    launcher = ferry.run("--engine=polled", f"--syscall-cores={cores}")
    result = subprocess.run([*launcher, "echo", "ran"], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (2, "")
    assert "--syscall-cores" in result.stderr
