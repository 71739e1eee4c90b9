"""Exception-less calls, with and without `ferry run`."""

import subprocess

import pytest
from api_support import CORES, each, needs_two_cores, run
from support.driver import BORROWED, EAGER, NATIVE

each_setup = pytest.mark.parametrize("setup", [NATIVE, EAGER[0], BORROWED[0]], ids=str)
ONE_CORE = ["taskset", "--cpu-list", str(CORES[0])]


@each_setup
@each(
    "name",
    "results six_arguments test_and_wait call_runs_unasked full_page misused_entries "
    "refused_calls bad_call_harms_no_other bad_cores",
)
def test_functions_and_errors(ferry, setup, name):
    run(ferry, f"async_{name}", setup)


def test_bad_cores_in_the_variable(ferry):
    run(ferry, "async_bad_variable", NATIVE, variables={"FERRY_SYSCALL_CORES": "1023"})


@each_setup
@each(
    "name",
    "writes_keep_order reads_keep_order write_passes_blocked_read one_blocked many_blocked "
    "signals_interrupt_nothing among_plain_writes order_on_second_descriptor many_threads_block",
)
def test_order_and_blocking(ferry, setup, name):
    run(ferry, f"async_{name}", setup)


@needs_two_cores
def test_posting_and_collecting_make_no_system_call(ferry):
    run(ferry, "async_makes_no_system_call", NATIVE)


@needs_two_cores
@each("name", "cores_by_default threads_follow_load")
def test_pinning(ferry, name):
    two_cores = ["taskset", "--cpu-list", f"{CORES[0]},{CORES[-1]}"]
    run(ferry, f"async_{name}", NATIVE, outside=two_cores)


@needs_two_cores
@each_setup
def test_choice_of_cores(ferry, setup):
    variables = {"FERRY_SYSCALL_CORES": str(CORES[0])}
    run(ferry, "async_cores_by_variable_then_call", setup, variables=variables)


@each_setup
@each("name", "threads_sleep_and_end many_posters fork fork_while_others_post main_thread_exits")
def test_threads_and_processes(ferry, setup, name):
    run(ferry, f"async_{name}", setup)


@pytest.mark.parametrize("setup", [NATIVE, EAGER[0]], ids=str)
@each("end", "exit thread_exit")
@each("promise", "finishes_calls tells_of_failure tells_of_blocked")
def test_nothing_is_dropped_in_silence(ferry, setup, end, promise):
    run(ferry, f"async_{end}_{promise}", setup)


@each_setup
@each("name", "setuid bare_setuid setfsuid capset two_identities_at_once identity_comes_back")
def test_dropped_privilege(ferry, setup, name):
    run(ferry, f"async_{name}", setup, user="root")


@each_setup
def test_choosing_cores_replaces_the_threads(ferry, setup):
    if subprocess.run(["unshare", "--uts", "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a namespace")
    run(ferry, "async_new_threads_for_new_namespace", setup)


@each_setup
@each("name", "seccomp two_filters")
def test_filter_of_the_posting_thread(ferry, setup, name):
    run(ferry, f"async_{name}", setup, user="nobody")


@each("name", "results writes_keep_order many_blocked many_posters fork exit_finishes_calls")
def test_one_core(ferry, name):
    run(ferry, f"async_{name}", NATIVE, outside=ONE_CORE)
