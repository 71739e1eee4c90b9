"""nginx in front of PHP-FPM, both under Ferry."""

import hashlib
import json
import random
import shutil

import pytest
from everyday_programs import PROGRAMS
from served import EAGER

from bench.recipes import nginx_with_php
from bench.traffic import php_page

REQUESTS_PER_WORKER = 50


@pytest.mark.parametrize("on_unix_socket", [True, False], ids=["unix", "tcp"])
def test_sessions_and_opcache_outlive_recycled_workers(serve, ferry, site, on_unix_socket):
    shutil.copy(PROGRAMS / "counter.php", site)
    (site / "counter.php").chmod(0o644)
    served = serve(nginx_with_php(REQUESTS_PER_WORKER, on_unix_socket), EAGER)
    served.work(php_page(), 500)

    workers = set()
    headers = {}
    with served.http() as client:
        for visit in range(1, 6 * REQUESTS_PER_WORKER + 1):
            upload = random.Random(visit).randbytes(visit * 100)
            client.request("POST", "/counter.php", upload, headers)
            reply = client.getresponse()
            page = json.loads(reply.read())
            workers.add(page.pop("worker"))
            digest = hashlib.md5(upload).hexdigest()
            assert page == {"visits": visit, "cached": True, "upload": digest}
            if cookie := reply.getheader("Set-Cookie"):
                headers["Cookie"] = cookie.partition(";")[0]

    assert len(workers) >= 6
    assert "exited on signal" not in (served.server.upstream.folder / "php-fpm.log").read_text()
    assert served.totals()["sends_held"] > 0
    php = ferry.stat(served.server.upstream.pid)
    assert php["past"]["calls"] > 0
    if on_unix_socket:
        assert php["totals"]["sends_held"] == 0
