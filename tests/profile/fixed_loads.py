"""Servers that get an exact number of requests on one connection, and then end."""

import contextlib
import os
import signal
import time
from pathlib import Path

from bench import recipes
from bench.content import SMALL_PAGE
from bench.server import running, wait_until
from bench.traffic import http_request, redis_command

IDLE_CALLS = {"130", "202", "232"}  # rt_sigsuspend, futex and epoll_wait


def is_witness(pid):
    """Whether it is the profiler's own second process."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/comm").read_text() == "signal-witness\n"
    return False


def only_child(pid):
    def children():
        pids = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return [child for child in pids if not is_witness(child)]

    wait_until(lambda: len(children()) == 1, "there is one child")
    return int(children()[0])


def wait_until_idle(pid):
    def sleeps(thread):
        call = (thread / "syscall").read_text().split()[0]
        return call in IDLE_CALLS and "\nState:\tS" in (thread / "status").read_text()

    wait_until(lambda: all(map(sleeps, Path(f"/proc/{pid}/task").iterdir())), "the server is idle")


def exchange(connection, request, reply_end):
    connection.sendall(request)
    reply = b""
    while not reply.endswith(reply_end):
        part = connection.recv(65536)
        assert part
        reply += part


def serve_nginx(prefix, site, requests, pause=0):
    page = (site / SMALL_PAGE).read_bytes()
    recipe = recipes.nginx(access_log=recipes.ACCESS_LOG)
    with running(recipe, site, prefix) as server, server.connect() as connection:
        for _ in range(requests):
            exchange(connection, http_request(SMALL_PAGE), page)
            time.sleep(pause)
        master = only_child(server.pid)
        worker = only_child(master)
        # The calls of an orderly end depend on timing.
        wait_until_idle(master)
        wait_until_idle(worker)
        os.kill(master, signal.SIGKILL)
        wait_until(lambda: not Path(f"/proc/{master}").exists(), "the master has gone")
        wait_until_idle(worker)  # it closes its channel to the master
        os.kill(worker, signal.SIGKILL)
        server.launched.wait(30)


def serve_redis(prefix, site, requests):
    with running(recipes.REDIS, site, prefix) as server, server.connect() as connection:
        for _ in range(requests):
            exchange(connection, redis_command(b"SET", b"key", b"value"), b"+OK\r\n")
        wait_until_idle(only_child(server.pid))  # its threads may still be starting
        connection.sendall(redis_command(b"SHUTDOWN"))
        assert server.launched.wait(30) == 0
