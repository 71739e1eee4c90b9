"""Redis and memcached. They send each reply in one call, so only an eager Ferry holds it."""

import random
import subprocess

import pytest
from served import EAGER, FAULTY

from bench.recipes import MEMCACHED, REDIS
from bench.scripted_load import exchange_once
from bench.server import wait_until
from bench.traffic import Exchange, memcached_get, redis_command, redis_get, redis_string

VALUES = [random.Random(size).randbytes(size) for size in (0, 1, 4095, 16384, 65537, 900_000)]
each_mode = pytest.mark.parametrize("variables", [(), FAULTY], ids=["plain", "faulty"])


def redis_cli(served, *words):
    command = ["redis-cli", "-p", str(served.server.port), *words]
    return subprocess.check_output(command, text=True)


@each_mode
def test_redis_values_of_every_size_under_load(serve, variables):
    served = serve(REDIS, variables)
    with served.under_load(redis_get()):
        for value in VALUES:
            request = redis_command(b"SET", b"big", value) + redis_command(b"GET", b"big") * 10
            exchange_once(served.server, Exchange(request, b"+OK\r\n" + redis_string(value) * 10))
    served.assert_all_on()


def test_redis_saves_in_the_background_under_load(serve):
    served = serve(REDIS, EAGER)
    with served.under_load(redis_get()) as load:
        for _ in range(3):
            assert "started" in redis_cli(served, "BGSAVE")
            wait_until(
                lambda: "rdb_bgsave_in_progress:0" in redis_cli(served, "INFO"), "Redis has saved"
            )
            assert "rdb_last_bgsave_status:ok" in redis_cli(served, "INFO")
            load.wait_for_more()
    check = ["redis-check-rdb", str(served.server.folder / "dump.rdb")]
    assert "1024 keys read" in subprocess.check_output(check, text=True)

    held = served.totals()["sends_held"]
    served.work(redis_get())
    assert served.totals()["sends_held"] > held > 0
    redis_cli(served, "SHUTDOWN", "NOSAVE")
    assert served.server.launched.wait(30) == 0


def test_redis_publishes_to_a_client_that_asks_nothing(serve):
    served = serve(REDIS, EAGER)
    with served.server.connect() as subscriber, subscriber.makefile("rb") as messages:
        subscriber.sendall(redis_command(b"SUBSCRIBE", b"news"))
        while messages.readline() != b":1\r\n":
            pass
        for value in VALUES:
            publish = redis_command(b"PUBLISH", b"news", value)
            exchange_once(served.server, Exchange(publish, b":1\r\n"))
            expected = redis_command(b"message", b"news", value)
            assert messages.read(len(expected)) == expected
    assert served.totals()["sends_held"] > 0


@each_mode
def test_memcached_values_of_every_size_under_load(serve, variables):
    served = serve(MEMCACHED, variables)
    with served.under_load(memcached_get(pipeline=4)):
        for value in VALUES:
            sized = b"%d\r\n%s\r\n" % (len(value), value)
            request = b"set big 0 0 " + sized + b"get big\r\n" * 10
            reply = b"STORED\r\n" + (b"VALUE big 0 " + sized + b"END\r\n") * 10
            exchange_once(served.server, Exchange(request, reply))
    served.assert_all_on()
    served.server.launched.terminate()
    assert served.server.launched.wait(30) == 0
