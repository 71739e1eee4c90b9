"""What strace writes only by chance, and what happens to a log afterwards."""

import pytest
from strace_support import SAMPLE_LOG, SAMPLE_PROFILE, counts, kinds, report, report_of_text


def test_the_sample(ferry):
    document = report(ferry, SAMPLE_LOG)
    assert document["command"] == ["server", "-c", "a b"]
    assert (document["seconds"], document["ending"]) == (2, "killed by SIGSEGV")
    assert (document["totals"]["calls"], document["lost_calls"]) == (18, 0)
    assert document["totals"]["errors_by_name"] == {"EAGAIN": 1, "ERESTARTSYS": 1}
    assert counts(document, "bytes") == {"write": 6, "writev": 200, "sendfile": 600}
    assert counts(document, "waits") == {"accept4": 1, "futex": 1, "wait4": 1}
    assert counts(document, "ns")["accept4"] == 999_200_000
    assert kinds(document, "epoll_ctl") == {"connection": 1}
    assert kinds(document, "write") == {"device": 1}
    assert sorted((t["pid"], t["tid"], t["program"]) for t in document["threads"]) == [
        (100, 100, "/usr/sbin/server"),
        (101, 101, "/bin/true"),
        (101, 101, "/usr/sbin/server"),
        (101, 102, "/usr/sbin/server"),
    ]
    [site] = [node["site"] for node in document["nodes"] if node["site"]]
    assert (site["function"], site["address"]) == ("Server::take(int)", 0x20A917)


@pytest.mark.parametrize("sample", [SAMPLE_LOG, SAMPLE_PROFILE], ids=["log", "profile"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", " \t\n\n"),
    ],
    ids=["crlf", "bom", "no-last-newline", "blanks"],
)
def test_saved_another_way(ferry, sample, change):
    text = sample.read_text()
    assert report_of_text(ferry, change(text)) == report_of_text(ferry, text)


@pytest.mark.parametrize(
    ("log", "calls", "lost"),
    [
        ('close(3) = 0\nread(4, "ab', {"close": 1}, 1),
        ('5  <... read resumed>"a", 1) = 1\n5  close(3) = 0\n', {"read": 1, "close": 1}, 0),
        ("close(3) = 0\n[pid\u00a07]\u00a0close(4) = 0\n", {"close": 1}, 1),
        ("read(0,  <detached ...>\n", {"read": 1}, 0),
        ("5  pause( <unfinished ...>\n5  +++ killed by SIGKILL +++\n", {"pause": 1}, 0),
        ("read(0,  <unfinished ...>) = ?\n", {"read": 1}, 0),
        ("close(3) = 0\nLoading[pid 7] close(4) = 0\n", {"close": 2}, 0),
        (f"close(3) = 0\nLoading...{'close(4)':40}= 0\n", {"close": 2}, 0),
        ("5 sync(Sums:\nf(3) = 6\n <unfinished ...>\n5 <... sync resumed>) = 0\n", {"sync": 1}, 0),
        ("close(3) = 0\nf(3) = 6\nthread(1) = 2\n", {"close": 1}, 0),
        (
            f"{'newer_call(1)':40}= 0\n5  syscall_0x3e7(0) = 0\n",
            {"newer_call": 1, "syscall_0x3e7": 1},
            0,
        ),
    ],
    ids=[
        "cut",
        "tail",
        "garbled",
        "detached",
        "killed",
        "gone",
        "before-pid",
        "before-call",
        "inside",
        "talk",
        "new",
    ],
)
def test_pieces(ferry, log, calls, lost):
    document = report_of_text(ferry, log)
    assert (counts(document), document["lost_calls"]) == (calls, lost)


def test_a_daemon_outlives_its_parent(ferry):
    log = """fork() = 8
[pid 7] exit_group(0) = ?
[pid 7] +++ exited with 0 +++
setsid() = 8
getpid() = 8
"""
    threads = report_of_text(ferry, log)["threads"]
    assert {thread["pid"]: thread["calls"] for thread in threads} == {7: 2, 8: 2}


@pytest.mark.parametrize(("flags", "kind"), [("SIGCHLD", "udp"), ("CLONE_FILES", "unknown")])
def test_descriptors_are_copied_or_shared(ferry, flags, kind):
    log = f"""7 socket(AF_INET, SOCK_DGRAM, 0) = 3
7 clone(child_stack=NULL, flags={flags} <unfinished ...>
8 close(3) = 0
7 <... clone resumed>) = 8
7 fsync(3) = 0
"""
    document = report_of_text(ferry, log)
    assert (kinds(document, "close"), kinds(document, "fsync")) == ({"udp": 1}, {kind: 1})


def test_attached_threads_share_descriptors(ferry):
    log = """strace: Process 7 attached with 2 threads
[pid     8] accept(3, {sa_family=AF_INET6}, [28]) = 4
[pid     7] fsync(4) = 0
"""
    assert kinds(report_of_text(ferry, log), "fsync") == {"connection": 1}


@pytest.mark.parametrize(
    ("origin", "descriptor", "kind"),
    [
        ("getpid() = 1", "3", "unknown"),
        ('open("/a", O_RDONLY) = 3', "3", "file"),
        ('open("/a", O_RDONLY|O_DIRECTORY) = 3', "3</a>", "directory"),
        ('open("/dev/null", O_RDONLY) = 3', "3", "device"),
        ('open("/dev/shm/a", O_RDONLY) = 3', "3", "file"),
        ("fstat(3, {st_mode=S_IFIFO|0600, ...}) = 0", "3", "pipe"),
        ("socketpair(AF_UNIX, SOCK_STREAM, 0, [2, 3]) = 0", "3<socket:[1]>", "local"),
        ("accept(9, {sa_family=AF_UNIX}, [2]) = 3", "3", "local"),
        ('open("/a", O_RDONLY) = 3', "3<UDPv6:[[::1]:53]>", "udp"),
        ("getpid() = 1", "3<anon_inode:[eventfd]>", "event"),
        ("getpid() = 1", "3<NETLINK:[ROUTE:1]>", "socket"),
    ],
)
def test_kinds(ferry, origin, descriptor, kind):
    document = report_of_text(ferry, f"{origin}\nfsync({descriptor}) = 0\n")
    assert kinds(document, "fsync") == {kind: 1}


def test_time_passes_midnight(ferry):
    log = "23:59:58 getpid() = 1\n00:00:01 getpid() = 1\n"
    assert report_of_text(ferry, log)["seconds"] == 3
