"""What `--disable` turns off, and what `--log` records."""

import errno
import re
import time

import pytest
from support.driver import DEFAULT, EAGER, run_scenario
from support.file_systems import reports_changes

COUNTERS = {
    "join": {"sends_joined"},
    "cork": {"corks_dropped"},
    "sendfile": {"sendfiles_fused"},
    "batch": {"sends_batched"},
    "lookups": {"opens_saved", "stats_saved", "misses_saved", "mappings_saved", "file_reads_saved"},
    "input": {"reads_skipped", "accepts_skipped"},
    "control": {"control_calls_dropped"},
}

# Dropping a cork and fusing a sendfile rest on joining, and only a fused sendfile reads a mapping.
LOST_WITH = {
    "join": {"corks_dropped", "sendfiles_fused", "file_reads_saved"},
    "sendfile": {"file_reads_saved"},
}


@pytest.mark.parametrize("user", ["nobody"])
@pytest.mark.parametrize("setup", DEFAULT, ids=str)
@pytest.mark.parametrize("name", [None, *COUNTERS])
def test_disable_ends_one_saving_and_leaves_the_others(hazard, setup, name):
    options = ["--disable", name] if name else []
    engine = "direct" if name == "batch" else setup.engine  # the ring serves only to batch
    outcome = hazard("every_saving", holds=False, engine=engine, options=options)
    disabled = COUNTERS.get(name, set())
    assert {counter for counter in disabled if outcome.total(counter)} == set()

    others = set().union(*COUNTERS.values()) - disabled - LOST_WITH.get(name, set())
    if setup.engine != "ring":
        others -= COUNTERS["batch"]
    if not reports_changes():
        others -= COUNTERS["lookups"]
    assert {counter for counter in others if not outcome.total(counter)} == set()


@pytest.mark.parametrize("user", ["nobody"])
@pytest.mark.parametrize("setup", EAGER, ids=str)
def test_log_has_a_deferred_error_and_no_payload(hazard, open_folder):
    log = open_folder / "log"
    hazard("reset_reported_by_receive", options=["--log", log]).expect_counted("deferred_errors")
    text = log.read_text()
    assert re.search(rf"descriptor \d+: .* errno {errno.ECONNRESET}$", text, re.MULTILINE)
    assert not re.search("head|body|reply|upload", text)


@pytest.mark.parametrize("setup", DEFAULT, ids=str)
def test_helper_does_not_restart_for_each_change_of_user(ferry, setup, open_folder):
    log = open_folder / "log"
    began = time.monotonic()
    name = "user_changes_with_each_request"
    outcome = run_scenario(
        ferry, "hazard-scenarios", name, setup, user="root", options=["--log", log]
    )
    outcome.expect_counted("sends_held")
    seconds = time.monotonic() - began
    # It may start once a second, so a slow run is allowed more.
    assert 1 <= log.read_text().count("holding starts") <= 2 + seconds
