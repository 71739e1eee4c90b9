"""A server under Ferry, and the ways in which the tests put it to work."""

import contextlib
import http.client
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bench.load import loading
from bench.server import Server, wait_until

EAGER = ("FERRY_TEST_EAGER=1",)
FAULTY = (*EAGER, "FERRY_TEST_FAULTS=1")

# Enough for Ferry to see that there is a load, however slow the machine is.
BUSY_REQUESTS = 3000


class BackgroundLoad:
    def __init__(self, load, threads):
        self.requests = 0
        self.lost = 0
        self._stopping = threading.Event()
        self._work = threads.submit(self._run, load)

    def _run(self, load):
        while not self._stopping.is_set():
            done = load.run(0.1)
            self.requests += done.requests
            self.lost += done.lost

    def wait_for_more(self, requests=BUSY_REQUESTS):
        goal = self.requests + requests
        wait_until(lambda: self.requests >= goal or self._work.done(), "the load has progressed")
        if self._work.done():
            self._work.result()

    def stop(self):
        self._stopping.set()
        self._work.result()


@dataclass
class Served:
    ferry: object
    server: Server
    site: Path

    @contextlib.contextmanager
    def under_load(self, traffic, warm_up=BUSY_REQUESTS):
        """Fails on leaving if a byte was wrong or a connection was lost."""
        with loading(self.server, traffic, self.site) as load, ThreadPoolExecutor(1) as threads:
            background = BackgroundLoad(load, threads)
            try:
                background.wait_for_more(warm_up)
                yield background
            finally:
                background.stop()

    def work(self, traffic, requests=BUSY_REQUESTS):
        with self.under_load(traffic, requests) as load:
            pass
        return load.requests

    def stat(self):
        return self.ferry.stat(self.server.pid)

    def totals(self):
        return self.stat()["totals"]

    def process(self, pid):
        [entry] = [each for each in self.stat()["processes"] if each["pid"] == pid]
        return entry

    def wait_for_rise(self, counter, load):
        before = self.totals()[counter]

        def has_risen():
            load.wait_for_more(100)
            return self.totals()[counter] > before

        wait_until(has_risen, f"{counter} rises")

    def assert_all_on(self):
        for part in self.server.parts:
            for each in self.ferry.stat(part.pid)["processes"]:
                assert each["state"] == "on", each

    def workers(self):
        return self.server.workers()

    def stop_gracefully(self, master=None):
        """For nginx."""
        os.kill(master or self.server.pid, signal.SIGQUIT)
        wait_until(lambda: not self.server.own_pids(), "nginx has stopped")
        assert "[alert]" not in self.server.output()

    def logged_requests(self):
        return (self.server.folder / "access.log").read_text().count('HTTP/1.1" 200 ')

    def http(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.port))
