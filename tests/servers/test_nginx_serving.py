"""nginx serves the right bytes, by the fast path."""

import os

import pytest
from served import EAGER, FAULTY

from bench import recipes
from bench.content import LARGE_FILE, MEDIUM_PAGE, MIXED_FILES, SMALL_PAGE
from bench.recipes import ACCESS_LOG, nginx
from bench.traffic import files


def test_stock_settings_take_the_fast_path(serve, engine):
    served = serve(nginx())
    requests = served.work(files(SMALL_PAGE), 20000)
    totals = served.totals()
    assert totals["corks_dropped"] > requests
    assert totals["sendfiles_fused"] > requests / 2
    assert totals["calls"] - totals["kernel_entries"] > requests
    [worker] = served.workers()
    assert served.process(worker)["engine"] == engine


def test_sendfile_without_a_cork_takes_the_fast_path(serve):
    served = serve(nginx(tcp_nopush="off"))
    requests = served.work(files(MEDIUM_PAGE), 20000)
    assert served.totals()["sendfiles_fused"] > requests / 2


def test_two_workers_log_every_request_for_many_files(serve):
    served = serve(nginx(workers="2", access_log=ACCESS_LOG))
    requests = served.work(files(*MIXED_FILES))
    assert served.totals()["sendfiles_fused"] > 0
    served.stop_gracefully()
    assert served.logged_requests() == requests


@pytest.mark.parametrize("variables", [EAGER, FAULTY], ids=["eager", "faulty"])
@pytest.mark.parametrize(
    ("recipe", "tls"), [(nginx("tls"), True), (recipes.NGINX_PROXY, False)], ids=["tls", "proxy"]
)
def test_files_of_every_size(serve, recipe, tls, variables):
    served = serve(recipe, variables)
    served.work(files(*MIXED_FILES, tls=tls), 1000)
    served.work(files(LARGE_FILE, connections=2, tls=tls), 2)
    assert served.totals()["sends_held"] > 0


def test_ranges_and_replies_without_a_body(serve, site):
    served = serve(nginx(), EAGER)
    page = (site / MEDIUM_PAGE).read_bytes()
    with served.http() as client:

        def ask(method, name, **headers):
            client.request(method, f"/{name}", headers=headers)
            reply = client.getresponse()
            return reply.status, reply.read()

        for first in range(0, 20000, 997):
            wanted = f"bytes={first}-{first + 400}"
            assert ask("GET", MEDIUM_PAGE, Range=wanted) == (206, page[first : first + 401])
            assert ask("HEAD", MEDIUM_PAGE) == (200, b"")
            assert ask("GET", "missing")[0] == 404
        status, parts = ask("GET", MEDIUM_PAGE, Range="bytes=0-99,5000-5099")
    assert status == 206
    assert 0 < parts.index(page[:100]) < parts.index(page[5000:5100])
    assert served.totals()["sendfiles_fused"] > 0


def test_a_changed_file_is_served_at_once(serve, site):
    served = serve(nginx(), EAGER)
    path = site / "changing.html"
    path.touch()
    path.chmod(0o644)
    with served.http() as client:
        for _ in range(200):
            body = os.urandom(1000)
            path.write_bytes(body)
            client.request("GET", f"/{path.name}")
            assert client.getresponse().read() == body
    assert served.totals()["sendfiles_fused"] > 0
