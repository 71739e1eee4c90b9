"""A look-up sees every change that the program could have learned of."""

import pytest
from support.file_systems import NAMESPACES, needs_landlock, needs_namespaces

LOOKUPS = ["opens_saved", "stats_saved", "misses_saved"]


@pytest.mark.parametrize(
    "channel", ["request", "pipe", "flock", "signal", "shared_memory", "child_exit", "own_call"]
)
def test_change_is_seen_however_it_is_learned_of(scenario, channel):
    scenario(f"news_by_{channel}", [*LOOKUPS, "files_invalidated"])


def test_change_is_seen_among_more_than_inotify_can_queue(scenario):
    scenario("news_in_a_flood")


@pytest.mark.parametrize("user", ["nobody"])
def test_rename_while_a_watch_is_set_leaves_nothing_stale(scenario):
    scenario("renamed_while_watch_is_set", ["opens_saved", "files_invalidated"])


@pytest.mark.parametrize("user", ["nobody"])
def test_file_that_was_seen_to_exist_can_be_opened(scenario):
    scenario("opened_while_being_created", ["misses_saved", "files_invalidated"])


def test_rewrites_within_a_millisecond_are_all_served(scenario):
    scenario("rapid_rewrites", ["opens_saved", "file_reads_saved"])


@pytest.mark.parametrize("mapping", ["early", "late"])
@pytest.mark.parametrize("what", ["bytes_stored", "time_of_store"])
def test_store_through_a_mapping_is_seen(scenario, what, mapping):
    scenario(f"{what}_in_{mapping}_mapping", ["opens_saved", "file_reads_saved"])


def test_new_access_time_is_seen(scenario):
    scenario("access_time_set", ["stats_saved"])


@pytest.mark.parametrize("name", ["resized_in_mid_reply", "truncated_at_any_moment"])
def test_reply_has_the_bytes_that_the_file_had(scenario, name):
    scenario(name, ["opens_saved", "file_reads_saved"])


@pytest.mark.parametrize(
    "name",
    [
        "change_of_folder",
        "current_folder_moves",
        "current_folder_loses_its_name",
        "path_from_another_folder",
        "name_in_a_reused_buffer",
        "page_behind_descriptor_link",
        "other_flags",
        "bad_pointers_and_long_names",
    ],
)
def test_path_means_what_it_does_natively(scenario, name):
    scenario(name)


@needs_namespaces
def test_change_of_root_is_seen(scenario):
    scenario("change_of_root", outside=NAMESPACES)


def test_proc_sys_and_devices_are_never_kept(scenario, setup):
    outcome = scenario("special_files", ())
    if setup.engine:
        assert outcome.growth("opens_saved")[0] > 0
        assert [outcome.growth(counter)[1] for counter in LOOKUPS] == [0, 0, 0]


@pytest.mark.parametrize(
    "name",
    ["threads_see_every_version", "thread_takes_over_a_descriptor", "thread_has_its_own_folder"],
)
def test_threads(scenario, name):
    scenario(name)


@pytest.mark.parametrize("user", ["root"])
@pytest.mark.parametrize(
    "name",
    [
        "setuid",
        "seteuid",
        "setfsuid",
        "capset",
        "seteuid_back_and_forth",
        "loss_of_a_group",
        "setfsuid_in_one_thread",
    ],
)
def test_lost_privilege_is_lost_for_kept_files_too(scenario, name):
    scenario(name, LOOKUPS)


def test_new_filter_applies_to_kept_files_too(scenario):
    scenario("filter_forbids_opens")


@needs_landlock
def test_new_landlock_rule_applies_to_kept_files_too(scenario):
    scenario("landlock_forbids_opens")
