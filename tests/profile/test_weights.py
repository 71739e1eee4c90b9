"""What a profile says of each call: the kind of its descriptor, bytes, errors and waits."""

import re
from collections import Counter

from profile_support import ROOT, python

# Python makes no fstatfs of its own.
MARK = """
import select, socket
def mark(file):
    try:
        os.fstatvfs(file if isinstance(file, int) else file.fileno())
    except OSError:
        pass
"""

DESCRIPTORS = {
    "unknown": "99",
    "file": "open('file', 'w')",
    "directory": "os.open('.', os.O_RDONLY)",
    "pipe": "os.pipe()[0]",
    "device": "open('/dev/null')",
    "connection": "listener.accept()[0]",
    "tcp": "client",
    "udp": "socket.socket(type=socket.SOCK_DGRAM)",
    "local": "socket.socketpair()[0]",
    "socket": "socket.socket(socket.AF_NETLINK, socket.SOCK_RAW)",
    "event": "select.epoll()",
}

CONNECT = """
listener = socket.create_server(('127.0.0.1', 0))
client = socket.socket()
client.connect(listener.getsockname())
"""


def kinds(profile, call="fstatfs"):
    return profile.tally(lambda edge: edge["kind"], call)


def test_every_kind_of_descriptor(profiler):
    labels = (ROOT / "runtime/rules/labels.h").read_text()
    listed = re.findall(r"^ +X\((\w+)\)", labels, re.MULTILINE)
    assert set(listed) == {"none", *DESCRIPTORS}
    # The number of calls tells which descriptor got which kind.
    times = {kind: count for count, kind in enumerate(DESCRIPTORS, 1)}
    marks = "".join(
        f"file = {DESCRIPTORS[kind]}\nfor _ in range({count}): mark(file)\n"
        for kind, count in times.items()
    )
    profile = profiler.record(*python(f"{MARK}{CONNECT}{marks}os.getsid(0)"))
    assert kinds(profile) == times
    assert kinds(profile, "getsid") == {"none": 1}


def test_kinds_follow_the_numbers(profiler):
    script = """
connection = listener.accept()[0].detach()
mark(os.dup(connection))
os.close(connection)
mark(connection)
assert os.open('.', os.O_RDONLY) == connection
mark(connection)
os.dup2(os.pipe()[0], connection)
mark(connection)
os.closerange(connection, 1000)
assert os.eventfd(0) == connection
mark(connection)
"""
    profile = profiler.record(*python(MARK + CONNECT + script))
    assert kinds(profile) == Counter(["connection", "unknown", "directory", "pipe", "event"])
    assert profile.total("close_range") == 1
    assert kinds(profile, "close")["connection"] == 1


def test_details(profiler):
    script = """
for option, value in [(socket.TCP_CORK, 1), (socket.TCP_CORK, 0), (socket.TCP_NODELAY, 1)]:
    client.setsockopt(socket.IPPROTO_TCP, option, value)
"""
    profile = profiler.record(*python(MARK + CONNECT + script))
    details = profile.tally(lambda edge: edge["detail"], "setsockopt")
    assert details == Counter(["none", "cork", "uncork", "nodelay"])


def test_bytes_and_errors(profiler):
    script = """
reader, writer = os.pipe2(os.O_NONBLOCK)
os.writev(writer, [b'abc', b'de'])
os.writev(writer, [b'fg'])
for file in reader, reader, reader, writer:
    try:
        os.readv(file, [bytearray(100)])
    except OSError:
        pass
os.getsid(0)
"""
    profile = profiler.record(*python(script))
    assert profile.total("writev", "bytes") == profile.total("readv", "bytes") == 7
    assert profile.total("getsid", "bytes") == 0
    assert profile.errors("readv") == {"EAGAIN": 2, "EBADF": 1}
    assert profile.total("readv", "same_descriptor") == 2


def test_waits(profiler):
    profile = profiler.record(*python("for _ in range(3): time.sleep(0.05); os.getsid(0)"))
    assert profile.total("clock_nanosleep", "waits") == 3
    slept = profile.total("clock_nanosleep", "wait_ns")
    assert slept == profile.total("clock_nanosleep", "ns")
    assert 0 < slept < profile["seconds"] * 1e9
    assert profile.total("getsid", "waits") == 0
    assert profile.total("getsid", "ns") > 0


def test_the_size_does_not_grow_with_the_calls(profiler):
    few, many = (
        profiler.record("dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={count}")
        for count in (10, 200_000)
    )
    assert many.total("read") - few.total("read") == 199_990
    assert len(list(many.edges())) == len(list(few.edges()))
    assert len(many.text) < 1.1 * len(few.text)


def test_no_payload_or_path_of_data_is_recorded(profiler, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/secret-name").write_text("secret text")
    result = profiler.run("sh", "-c", "cat data/* -", input=", secret input")
    assert result.stdout == "secret text, secret input"
    assert profiler.profile().total("write", "bytes") == len(result.stdout)
    assert "secret" not in profiler.profile().text
