"""The HTTP server on lwIP, in each form, from a client's namespace of its own."""

import os
import re
import socket
import struct
import subprocess
import sys
from string import ascii_lowercase

import pytest

from bench.polling import tcp
from bench.polling.plan import Plan
from bench.polling.tcp_network import ADDRESS, FORMS, ON_VETH, Wrk, serving

ENDLESS = f"/work/{10**15}"
PATIENCE = 60
SEND_SOCKET = """
import socket
made = socket.socket()
socket.send_fds(socket.socket(fileno=0), [b"."], [made.fileno()])
"""


@pytest.fixture(scope="module")
def programs(ferry):
    return ferry.root / "examples/bin"


@pytest.fixture(scope="module", params=FORMS)
def network(request, programs):
    with serving(programs, request.param) as started:
        yield started


def work(rounds):
    """The body for /work/N, by a model of examples/work.h."""
    mask = 2**64 - 1

    def rotated(word, bits):
        return (word << bits | word >> (64 - bits)) & mask

    a, b, c, d = 1, ~1 & mask, 1, 2
    for _ in range(rounds):
        a, c = (a + b) & mask, (c + d) & mask
        b, d = rotated(b, 13) ^ a, rotated(d, 16) ^ c
        c, a = (c + b) & mask, (a + d) & mask
        b, d = rotated(b, 17) ^ c, rotated(d, 21) ^ a
    return b"%d\n" % (a ^ b ^ c ^ d)


def letters(count):
    return (ascii_lowercase.encode() * (count // 26 + 1))[:count]


def get(path, headers=""):
    return f"GET {path} HTTP/1.1\r\nHost: {ADDRESS}\r\n{headers}\r\n".encode()


def reply(body=b"", status="200 OK", last=False):
    closing = "Connection: close\r\n" * last
    return f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n{closing}\r\n".encode() + body


def curl(network, *words):
    options = ["-q", "--no-progress-meter", "--include", "--noproxy", "*", f"-m{PATIENCE}"]
    urls = [f"http://{ADDRESS}{word}" if word[0] == "/" else word for word in words]
    return subprocess.check_output([*network.as_client, "curl", *options, *urls])


def connect(network, window=None):
    """A socket stays in the namespace that it was made in."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = [*network.as_client, sys.executable, "-IS", "-c", SEND_SOCKET]
        subprocess.run(command, stdin=theirs, check=True)
        client = socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])
    client.settimeout(PATIENCE)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if window:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, window)
    client.connect((ADDRESS, 80))
    return client


def expect(client, expected):
    received = b""
    while len(received) < len(expected) and (piece := client.recv(len(expected) - len(received))):
        received += piece
    assert received == expected


def expect_last(client, expected):
    expect(client, expected)
    assert client.recv(1) == b""


def reset(client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def start_computing(client, path):
    """The first reply leaves at the end of the poll that hands the job over."""
    client.sendall(get("/bytes/1") + get(path))
    expect(client, reply(b"a"))


def test_curl_gets_each_kind_of_reply_on_one_connection(network):
    replies = {
        "/work/0": reply(work(0)),
        "/work/30000": reply(work(30000)),
        "/bytes/0": reply(),
        "/bytes/100000": reply(letters(100000)),
        "/work/-1": reply(status="404 Not Found"),
        f"/bytes/{10**30}": reply(status="404 Not Found"),
    }
    connects = [b"1"] + [b"0"] * (len(replies) - 1)
    expected = b"".join(map(bytes.__add__, replies.values(), connects))
    assert curl(network, "-w%{num_connects}", *replies) == expected


def test_several_connections_get_their_own_replies(network, tmp_path):
    parallel = ["--parallel", "--parallel-immediate", "--parallel-max", "16"]
    curl(network, *parallel, f"-o{tmp_path}/#1", "/work/[500-547]")
    for rounds in range(500, 548):
        assert (tmp_path / str(rounds)).read_bytes() == reply(work(rounds))


def test_pipelined_requests_are_answered_in_order_after_the_client_has_ended(network):
    padding = f"Padding: {'x' * 1800}\r\n"  # more than the server's window in all
    with connect(network) as client:
        client.sendall(b"".join(get(f"/work/{n}", padding) + get(f"/bytes/{n}") for n in range(40)))
        client.shutdown(socket.SHUT_WR)
        expect_last(client, b"".join(reply(work(n)) + reply(letters(n)) for n in range(40)))


def test_a_request_may_come_a_byte_at_a_time(network):
    with connect(network) as client:
        for byte in get("/work/7", "connection: Close\r\n"):
            client.send(bytes([byte]))
        expect_last(client, reply(work(7), last=True))


def test_a_slow_reader_gets_a_large_reply_and_holds_nobody_up(network):
    with connect(network, window=8192) as client:
        client.sendall(get("/bytes/200000", "Connection: close\r\n"))
        assert curl(network, "/work/5") == reply(work(5))
        expect_last(client, reply(letters(200000), last=True))


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"nonsense\r\n\r\n", "400 Bad Request"),
        (b"GET /\0 HTTP/1.1\r\n\r\n", "400 Bad Request"),
        (b"POST /work/1 HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", "501 Not Implemented"),
        (get("/" + "x" * 9000), "431 Request Header Fields Too Large"),
    ],
    ids=["nonsense", "nul", "post", "oversized"],
)
def test_a_bad_request_is_refused_and_ends_its_connection(network, sent, status):
    with connect(network) as client:
        client.sendall(sent + get("/bytes/1"))
        expect_last(client, reply(status=status, last=True))


@pytest.mark.parametrize("path", ["/work/20000000", f"/bytes/{10**12}"])
def test_a_reset_in_the_middle_of_a_request_harms_no_other(network, path):
    with connect(network) as client:
        start_computing(client, path)
        reset(client)
    assert curl(network, "/work/9", "/jobs") == reply(work(9)) + reply(b"0\n")


def test_wrk_meets_no_error(network):
    assert Wrk(network, "/work/5000", connections=32).measure(0.1).per_second > 0


def test_one_thread_serves_from_its_handler_during_a_computation(programs):
    with serving(programs, "interrupts") as network, connect(network) as client:
        start_computing(client, ENDLESS)
        assert curl(network, "/bytes/200000", "/jobs") == reply(letters(200000)) + reply(b"1\n")
        assert len(os.listdir(f"/proc/{network.server_pid}/task")) == 1


def test_the_loop_serves_nobody_during_a_computation(programs):
    with serving(programs, "loop") as network, connect(network) as busy, connect(network) as other:
        start_computing(busy, ENDLESS)
        other.sendall(get("/jobs"))
        other.settimeout(0.1)
        with pytest.raises(TimeoutError):
            other.recv(1)


def test_a_result_is_not_held_for_the_whole_of_the_next_computation(programs):
    with serving(programs, "interrupts") as network, connect(network) as first:
        with connect(network) as second:
            start_computing(first, "/work/50000000")
            start_computing(second, ENDLESS)
        expect(first, b"HTTP/1.1 200 OK\r\n")


def test_the_server_names_the_capability_that_it_lacks(programs):
    powerless = ["unshare", "--user", "--net"]  # an unmapped user loses them all at exec
    server = [programs / "tcp-server", "interrupts", "lo", ADDRESS]
    done = subprocess.run([*powerless, *server], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert "needs CAP_NET_RAW" in done.stderr


def test_the_script_says_that_it_may_not_make_namespaces():
    powerless = ["unshare", "--user", "--net"]  # nor may an unmapped user make more
    done = subprocess.run(
        [*powerless, ON_VETH, "true", "--", "true"], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "needs the right to make user and network namespaces" in done.stderr


def test_the_script_stops_the_server_and_ends_as_the_client_did(programs):
    server = [programs / "tcp-server", "interrupts", "server", ADDRESS]
    client = ["sh", "-c", "echo $SERVER_PID; exit 7"]
    done = subprocess.run([ON_VETH, *server, "--", *client], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (7, "")
    assert not os.path.exists(f"/proc/{int(done.stdout)}")


def test_the_benchmark_has_a_figure_for_each_form_in_each_table():
    lines = tcp.report(Plan(work_us=[10], seconds=0.1, turns=1)).splitlines()
    rows = [line.split("|")[1:-1] for line in lines if re.match(r"\| +\d", line)]
    assert [row[0].strip() for row in rows] == ["10", "10", "10", "10", "100"]
    for row in rows:
        assert all(cell.strip()[0].isdigit() for cell in row[1 : len(FORMS) + 1])
    assert all(float(cell.replace(",", "")) > 0 for cell in rows[0][1 : len(FORMS) + 1])
