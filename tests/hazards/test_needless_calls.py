"""Reads, accepts and control calls that Ferry does not pass on."""

import pytest


@pytest.fixture
def saving(hazard):
    """Runs a scenario, and checks that the counter rose."""
    return lambda counter, name: hazard(name, holds=False).expect_counted(counter)


@pytest.mark.parametrize(
    "how",
    [
        "by_second_read",
        "by_next_wait",
        "by_blocking_read",
        "after_epoll",
        "after_poll",
        "after_fionread",
        "after_peek",
    ],
)
def test_input_that_follows_a_short_read_is_found(saving, how):
    saving("reads_skipped", f"input_found_{how}")


@pytest.mark.parametrize(
    "case", ["before_fin", "before_reset", "before_urgent_byte", "after_only_edge"]
)
def test_short_read_that_did_not_empty_the_socket(saving, case):
    saving("reads_skipped", f"short_read_{case}")


def test_program_that_polls_is_never_starved_of_input(saving):
    saving("reads_skipped", "reader_that_polls")


def test_program_that_polls_is_never_starved_of_connections(saving):
    saving("accepts_skipped", "acceptor_that_polls")


@pytest.mark.parametrize(
    "case",
    [
        "of_a_burst",
        "with_bad_flags",
        "after_shutdown",
        "with_no_number_free",
        "that_blocks_again",
    ],
)
def test_accept_is_exact(saving, case):
    saving("accepts_skipped", f"accept_{case}")


@pytest.mark.parametrize(
    "name",
    [
        "controls_repeated",
        "controls_with_bad_arguments",
        "controls_changed_through_a_copy",
        "controls_changed_by_a_child",
        "controls_of_a_reused_number",
        "nodelay_inherited_from_the_listener",
        "nodelay_inherited_from_a_shared_listener",
    ],
)
def test_socket_has_the_settings_it_was_given(saving, name):
    saving("control_calls_dropped", name)


@pytest.mark.parametrize(
    "observer",
    [
        "poll",
        "select",
        "outer_set",
        "edge_of_outer_set",
        "copy_of_set",
        "proc",
        "new_thread",
        "waiting_thread",
        "waiting_child",
    ],
)
def test_change_to_an_epoll_set_is_seen(saving, observer):
    saving("control_calls_dropped", f"change_seen_by_{observer}")


@pytest.mark.parametrize(
    "name",
    [
        "registration_errors",
        "edge_rearmed",
        "one_shot_rearmed",
        "change_made_through_copy_of_set",
        "removal_before_close",
        "removal_before_close_with_a_copy",
        "set_replaced_under_its_number",
    ],
)
def test_epoll_set_has_the_registrations_it_was_given(saving, name):
    saving("control_calls_dropped", name)


@pytest.mark.parametrize("user", ["nobody"])
def test_no_event_follows_removal_and_close_while_proc_is_read(saving):
    saving("control_calls_dropped", "removal_before_close_while_inspected")
