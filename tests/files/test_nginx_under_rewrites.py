"""Under load, nginx never sends a body older than the last change before the request."""

import contextlib
import http.client
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.driver import DEFAULT, EAGER, NATIVE
from support.file_systems import reports_changes

from bench.recipes import nginx
from bench.server import running

CLIENTS = 4
CHANGES = 240
REQUESTS_PER_CHANGE = 40
PATIENCE_S = 60


def body_of(version):
    """Each byte names the version, as a read that overlaps a rewrite may be torn."""
    return bytes([version]) * 600


def write(path, version):
    path.write_bytes(body_of(version))
    path.chmod(0o644)


def rewrite_in_place(site, version):
    with (site / "live/page.bin").open("r+b") as page:
        page.write(body_of(version))


def rename_over(site, version):
    write(site / "new", version)
    (site / "new").replace(site / "live/page.bin")


def swap_link(site, version):
    release = site / f"release{version}"
    release.mkdir()
    release.chmod(0o755)
    write(release / "page.bin", version)
    (site / "new").symlink_to(release.name)
    (site / "new").replace(site / "live")


WAYS = {
    "in_place": [rewrite_in_place],
    "rename": [rename_over],
    "link_swap": [swap_link],
    "mixed": [rewrite_in_place, rename_over, rewrite_in_place, swap_link],
}


class Readers:
    """Clients that ask for the page all the time, and know which version is the oldest allowed."""

    def __init__(self, port):
        self.port = port
        self.published = 0
        self.replies = threading.Semaphore(0)
        self.stopping = False

    def read(self):
        client = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            with contextlib.closing(client):
                while not self.stopping:
                    oldest_allowed = self.published
                    client.request("GET", "/live/page.bin")
                    reply = client.getresponse()
                    body = reply.read()
                    assert (reply.status, len(body)) == (200, len(body_of(0)))
                    assert oldest_allowed <= min(body) <= max(body) <= self.published + 1
                    self.replies.release()
        finally:
            self.stopping = True
            self.replies.release(REQUESTS_PER_CHANGE)

    def change_repeatedly(self, site, ways):
        try:
            for version, change in zip(range(1, CHANGES), itertools.cycle(ways)):
                for _ in range(REQUESTS_PER_CHANGE):
                    assert self.replies.acquire(timeout=PATIENCE_S)
                if self.stopping:
                    break
                change(site, version)
                self.published = version
        finally:
            self.stopping = True


@pytest.mark.parametrize("setup", [NATIVE, *DEFAULT, *EAGER], ids=str)
@pytest.mark.parametrize("way", WAYS)
def test_no_stale_body(ferry, open_folder, setup, way):
    swap_link(open_folder, 0)
    launcher = ferry.run("--engine", setup.engine) if setup.engine else []
    prefix = ["env", f"FERRY_TEST_EAGER={int(setup.eager)}", *launcher]
    with (
        running(nginx(workers="2"), open_folder, prefix) as server,
        ThreadPoolExecutor(CLIENTS) as threads,
    ):
        readers = Readers(server.port)
        clients = [threads.submit(readers.read) for _ in range(CLIENTS)]
        readers.change_repeatedly(open_folder, WAYS[way])
        for client in clients:
            client.result()
        if setup.engine and reports_changes():
            totals = ferry.stat(server.pid)["totals"]
            assert totals["opens_saved"] > CHANGES
            assert totals["files_invalidated"] > 0
