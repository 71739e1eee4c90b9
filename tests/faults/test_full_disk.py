"""The server's own small tmpfs fills up, and is then cleared."""

import contextlib
import errno
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from fault_support import (
    APACHE,
    NGINX,
    SOME_REQUESTS,
    assert_serves_accelerated,
    each_of,
    needs_root,
    wait_for_complaint,
)
from redis_counter import Counter, durable_redis

from bench.content import SMALL_PAGE
from bench.server import wait_until
from bench.traffic import files

pytestmark = needs_root

DISK_BYTES = 32 << 20
MOUNT = f'mkdir disk && mount -t tmpfs -o size={DISK_BYTES} tmpfs disk && exec "$@"'
WITH_SMALL_DISK = ["unshare", "--mount", "sh", "-c", MOUNT, "sh"]
LOG_SETTINGS = {
    "access_log": "@folder@/disk/access.log",
    "custom_log": "CustomLog @folder@/disk/access.log combined",
}


def disk_of(served):
    return Path(f"/proc/{served.server.pid}/root{served.server.folder}/disk")


@contextlib.contextmanager
def full(disk):
    with pytest.raises(OSError) as refusal:
        (disk / "ballast").write_bytes(bytes(DISK_BYTES + 1))
    assert refusal.value.errno == errno.ENOSPC
    yield
    (disk / "ballast").unlink()


@each_of(NGINX, APACHE)
def test_a_web_server_goes_on_without_its_log_and_then_logs_again(start, subject):
    recipe = replace(subject.recipe, settings={**subject.recipe.settings, **LOG_SETTINGS})
    options = (*subject.options, "--log=disk/ferry.log")
    served = start(replace(subject, recipe=recipe, options=options), WITH_SMALL_DISK)
    log = disk_of(served) / "access.log"
    with served.under_load(subject.traffic, SOME_REQUESTS) as load:
        with full(disk_of(served)):
            wait_for_complaint(served, "No space left on device|was incomplete")
            served.wait_for_rise(subject.saving, load)
            size = log.stat().st_size
        # nginx does not try again within the same second.
        wait_until(lambda: log.stat().st_size > size, "the log grows again")
    # The last lines of the load above may come late, so these are told apart by their path.
    requests = served.work(files(SMALL_PAGE), SOME_REQUESTS)
    wait_until(lambda: log.read_text().count(SMALL_PAGE) == requests, "each request is logged")
    assert_serves_accelerated(served, subject)


@pytest.mark.parametrize("natively", [True, False], ids=["native", "ferry"])
def test_redis_refuses_writes_and_loses_none(start, natively):
    subject = durable_redis("@folder@/disk")
    served = start(subject, WITH_SMALL_DISK, natively)
    counter = Counter(served.server, b"counter")
    with served.under_load(subject.traffic, SOME_REQUESTS):
        assert counter.add()
    with full(disk_of(served)):
        wait_until(lambda: not counter.add(), "Redis refuses writes")
    wait_until(counter.add, "Redis takes writes again")
    assert counter.stored_in(served.server) == counter.acknowledged
    [journal] = disk_of(served).glob("appendonlydir/*.incr.aof")
    assert journal.read_bytes().count(b"\r\nINCR\r\n") == counter.acknowledged
    subprocess.run(["redis-check-aof", journal], check=True)
    if not natively:
        assert_serves_accelerated(served, subject)
