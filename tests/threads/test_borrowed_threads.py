"""A thread on a carrier is still the thread that glibc created."""

from thread_support import borrowed, scenarios

pytestmark = borrowed


@scenarios(
    signal_comes_before_a_later_wake="futex_waits_carried home_for_signal",
    signal_is_not_overtaken_by_a_busy_thread="futex_waits_carried",
    own_signal_comes_before_the_call_returns="sleeps_carried",
    process_signal_finds_the_thread_that_takes_it="home_for_signal",
    sigxfsz_goes_to_the_writer="sleeps_carried",
    signalfd_reports_the_threads_own="",
    queued_signals_keep_order_and_values="home_for_signal",
    handlers_run_and_block_on_their_signal_stacks="home_for_signal",
    fatal_signal_ends_the_process="sleeps_carried",
)
def test_signals(scenario, name, counters):
    scenario(name, *counters)


@scenarios(
    handlers_jump_out_of_faults="home_for_signal",
    handlers_return_to_faults="home_for_signal",
    stack_overflow_reaches_its_handler="home_for_signal",
    bad_write_is_fatal="sleeps_carried",
    division_is_fatal="sleeps_carried",
    overflow_is_fatal="sleeps_carried",
)
def test_faults(scenario, name, counters):
    scenario(name, *counters)


@scenarios(
    registers_survive_blocking_calls="sleeps_carried futex_waits_carried socket_waits_carried",
    registers_survive_a_signal_into_a_computation="home_for_signal",
    registers_survive_the_watchdog="home_for_computing",
    exceptions_stay_with_their_threads="sleeps_carried",
)
def test_state(scenario, name, counters):
    scenario(name, *counters)


@scenarios(
    cancellation_points_run_clean_ups="socket_waits_carried futex_waits_carried home_for_signal",
    cancellation_waits_while_disabled="socket_waits_carried",
    cancellation_ends_a_computation="sleeps_carried",
    threads_are_joined_or_detached="sleeps_carried",
    main_thread_ends_first="sleeps_carried",
    thread_ends_the_process="sleeps_carried",
    threads_start_children="sleeps_carried home_for_call",
    child_leaves_the_parents_waits_alone="socket_waits_carried",
    thread_execs="sleeps_carried",
)
def test_lifetimes(scenario, name, counters):
    scenario(name, *counters)


@scenarios(
    a_thousand_threads_stay_themselves="sleeps_carried futex_waits_carried",
    thread_self_is_the_threads_own="sleeps_carried",
    own_affinity_is_obeyed="",
    affinity_set_by_another_thread_is_obeyed="sleeps_carried",
    priority_is_the_threads_own="declined_identity",
    rseq_is_registered_at_home="sleeps_carried",
    thread_cpu_timer_fires="sleeps_carried",
    times_keeps_up="times_saved",
    cpu_time_goes_to_the_thread_that_used_it="sleeps_carried",
)
def test_identity(scenario, name, counters):
    scenario(name, *counters)


@scenarios(
    fifo_open_does_not_block_its_partner="home_for_stall",
    fifo_open_is_interrupted="",
    other_blocking_calls_finish="home_for_call",
    computation_does_not_block_a_sleeper="home_for_computing",
    calls_that_never_block_do_not_block_a_sleeper="sleeps_carried",
)
def test_stalls(scenario, name, counters):
    scenario(name, *counters)
