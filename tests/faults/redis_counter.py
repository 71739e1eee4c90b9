"""Writes to Redis whose loss or repetition would show."""

import contextlib
from dataclasses import replace

from fault_support import REDIS

from bench.traffic import redis_command

PIPELINE = 20


def durable_redis(folder):
    command = (*REDIS.recipe.command, "--appendonly", "yes", "--dir", str(folder))
    return replace(
        REDIS, recipe=replace(REDIS.recipe, command=command, ready_output="Ready to accept")
    )


@contextlib.contextmanager
def _asking(server, request):
    with server.connect() as client, client.makefile("rb") as replies:
        client.sendall(request)
        yield replies


class Counter:
    def __init__(self, server, key):
        self.server = server
        self.key = key
        self.asked = 0
        self.acknowledged = 0

    def add(self):
        """False if Redis refused a write because it cannot save."""
        self.asked += PIPELINE
        with _asking(self.server, redis_command(b"INCR", self.key) * PIPELINE) as replies:
            return sum(self._take(replies.readline()) for _ in range(PIPELINE)) == PIPELINE

    def _take(self, reply):
        if reply.startswith(b"-MISCONF"):
            return False
        expected = b":%d\r\n" % (self.acknowledged + 1)
        assert expected.startswith(reply)
        if reply != expected:
            raise ConnectionAbortedError
        self.acknowledged += 1
        return True

    def stored_in(self, server):
        with _asking(server, redis_command(b"INCRBY", self.key, b"0")) as replies:
            return int(replies.readline().removeprefix(b":"))
