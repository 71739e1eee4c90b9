"""Processes and descriptors."""

import ctypes.util

import pytest
from support.driver import USUAL_DESCRIPTOR_LIMIT


@pytest.mark.parametrize(
    "call", ["fork", "bare_fork", "raw_clone", "vfork", "posix_spawn", "system", "popen"]
)
def test_stream_is_whole_around_a_child(hazard, call):
    hazard(f"child_by_{call}")


def test_daemon_is_still_accelerated(hazard):
    hazard("daemon")


@pytest.mark.parametrize("way", ["fork", "exec", "scm_rights"])
def test_next_owner_gets_unread_input_and_keeps_the_order(hazard, way):
    hazard(f"hand_over_by_{way}")


@pytest.mark.parametrize("call", ["dup", "dup3", "fcntl"])
def test_copies_of_a_descriptor_share_one_order(hazard, call):
    hazard(f"copy_by_{call}")


@pytest.mark.parametrize(
    "scenario", ["close_range", "close_loop", "dup2_onto_every_number", "dup2_over_socket"]
)
def test_old_peers_get_their_data_and_new_ones_are_served(hazard, setup, scenario):
    outcome = hazard(scenario, outside=USUAL_DESCRIPTOR_LIMIT)
    # With nearly every number taken there is no place for a new ring.
    if setup.engine == "ring" and scenario != "dup2_onto_every_number":
        assert outcome.growth("ring_entries")[-1] > 0


def test_reused_number_gets_nothing_stray(hazard):
    hazard("number_reuse")


def test_port_is_free_at_once_after_sigkill(hazard):
    hazard("bind_after_kill")


def test_close_of_idle_connection_is_seen_at_once(hazard):
    hazard("close_idle_connection")


def test_threads_start_in_another_librarys_constructor(hazard):
    outcome = hazard("plain_service", program="hazard-scenarios-early-threads")
    assert "libearly-threads" in outcome.mappings


def test_another_preloaded_allocator(hazard):
    jemalloc = ctypes.util.find_library("jemalloc")
    assert jemalloc, "install libjemalloc2"
    variables = {"LD_PRELOAD": jemalloc, "MALLOC_CONF": "background_thread:true,dirty_decay_ms:0"}
    assert "libjemalloc" in hazard("service_while_allocating", variables=variables).mappings
