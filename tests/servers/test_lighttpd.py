"""lighttpd serves the right bytes, by the fast path."""

import os
import signal

from bench.content import LARGE_FILE, MEDIUM_PAGE, MIXED_FILES
from bench.recipes import LIGHTTPD
from bench.traffic import files


def test_files_of_every_size_then_a_graceful_stop(serve):
    served = serve(LIGHTTPD)
    requests = served.work(files(MEDIUM_PAGE), 20000)
    totals = served.totals()
    assert totals["sends_joined"] + totals["corks_dropped"] > requests / 2
    served.work(files(*MIXED_FILES))
    served.work(files(*MIXED_FILES, close=True), 500)
    served.work(files(LARGE_FILE, connections=2), 2)
    served.assert_all_on()
    os.kill(served.server.pid, signal.SIGINT)
    assert served.server.launched.wait(30) == 0
