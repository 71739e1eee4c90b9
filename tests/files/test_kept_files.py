"""The descriptors and mappings that Ferry keeps do not show, and are not in the way."""

import pytest
from support.driver import USUAL_DESCRIPTOR_LIMIT
from support.file_systems import NAMESPACES, needs_namespaces

from bench.processes import set_limit


@pytest.mark.parametrize("name", ["lowest_free_numbers", "closed_number", "number_replaced"])
def test_numbers(scenario, name):
    scenario(name)


@pytest.mark.parametrize("fate", ["closed", "replaced"])
def test_program_takes_every_number(scenario, fate):
    scenario(f"every_number_{fate}", outside=USUAL_DESCRIPTOR_LIMIT)


@pytest.mark.parametrize(
    "name",
    [
        "offsets",
        "flags",
        "other_calls",
        "seen_in_proc",
        "outlives_its_name",
        "outlives_its_permission",
        "outlives_idleness",
    ],
)
def test_saved_open_is_like_any_other(scenario, name):
    scenario(name)


@pytest.mark.parametrize("way", ["dup", "fork", "spawn", "exec", "scm_rights"])
def test_copies_of_a_saved_open_share_its_offset(scenario, way):
    scenario(f"shared_by_{way}")


@pytest.mark.parametrize(
    "name",
    [
        "posix_lock_on_saved_open",
        "posix_lock_on_other_open",
        "posix_lock_stays",
        "posix_lock_during_sendfile",
        "flock",
        "flock_after_mapping",
        "open_file_lock",
    ],
)
def test_lock_lasts_as_long_as_natively(scenario, name):
    scenario(name)


@pytest.mark.parametrize("which", ["saved_open", "other_open"])
def test_program_gets_its_lease(scenario, which):
    scenario(f"lease_on_{which}")


def test_program_hears_at_once_of_a_file_that_it_deletes(scenario):
    scenario("own_deletion_is_reported_at_once")


def test_spawn_that_blocks_does_not_stall_other_threads(scenario):
    scenario("close_during_blocked_spawn")


@pytest.mark.parametrize(
    "name",
    [
        "two_mappings_at_once",
        "other_parts_and_places",
        "mapping_made_writable",
        "mapping_made_unreadable",
        "mapping_partly_unmapped",
        "mapping_moved",
        "mapping_replaced",
        "mapping_outlives_file_and_fork",
        "place_taken_by_force",
        "place_taken_if_free",
        "place_unmapped_twice",
    ],
)
def test_mappings(scenario, name):
    scenario(name, ["mappings_saved"])


@pytest.mark.parametrize("limits", ["1024:1024", "1024:4096"])
@pytest.mark.parametrize(
    "how",
    [
        "by_saved_opens",
        "by_other_opens",
        "by_sockets",
        "by_pidfds",
        "by_scm_rights",
        "after_lowering",
    ],
)
def test_program_can_open_as_many_as_natively(scenario, how, limits):
    scenario(f"limit_reached_{how}", outside=["prlimit", f"--nofile={limits}"])


@pytest.mark.parametrize("user", ["nobody"])
@pytest.mark.parametrize("name", ["open_files", "saved_opens"])
def test_another_process_lowers_the_descriptor_limit(scenario, name):
    scenario(f"limit_lowered_under_{name}", visits=[lambda pid: set_limit(pid, "nofile", "3:")])


@pytest.mark.parametrize("user", ["nobody"])
@pytest.mark.parametrize("need", ["a_file", "memory"])
def test_kept_mappings_make_way_at_the_limit_of_address_space(scenario, need):
    scenario(f"address_space_for_{need}", ["mappings_saved"])


@pytest.mark.parametrize("user", ["nobody"])
def test_unknown_call_gets_the_lowest_free_number_up_to_the_limit(scenario):
    scenario("pidfds_get_lowest_free_numbers", outside=USUAL_DESCRIPTOR_LIMIT)


@pytest.mark.parametrize("user", ["nobody"])
def test_kept_files_are_bounded_and_given_back_when_idle(scenario):
    scenario("bounded_and_given_back")


@needs_namespaces
@pytest.mark.parametrize("name", ["space_of_deleted_file", "unmount_when_idle"])
def test_idle_server_pins_no_file_system(scenario, name):
    scenario(name, outside=NAMESPACES)
