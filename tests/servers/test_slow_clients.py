"""A client that asks for more than the socket holds, and reads it late, gets all of it."""

import socket
import time

import pytest
from served import EAGER, FAULTY

from bench import recipes
from bench.content import MEDIUM_PAGE, MIXED_FILES
from bench.traffic import http_request, read_http_body


@pytest.mark.parametrize("variables", [EAGER, FAULTY], ids=["eager", "faulty"])
@pytest.mark.parametrize(
    "recipe",
    [recipes.nginx(), recipes.nginx(tcp_nopush="off"), recipes.LIGHTTPD],
    ids=["nginx", "nginx-uncorked", "lighttpd"],
)
def test_pipelined_requests_then_eof(serve, site, recipe, variables):
    served = serve(recipe, variables)
    names = [name for mixed in MIXED_FILES[:300] for name in (mixed, MEDIUM_PAGE)]
    with socket.socket() as client, client.makefile("rb") as replies:
        client.settimeout(30)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
        client.connect(("127.0.0.1", served.server.port))
        client.sendall(b"".join(map(http_request, names[:-1])) + http_request(names[-1], True))
        for number, name in enumerate(names):
            if number % 100 == 0:
                time.sleep(0.05)
            assert read_http_body(replies) == (site / name).read_bytes()
        assert replies.read() == b""
    assert served.totals()["sends_held"] > 0
