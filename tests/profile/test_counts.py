"""The counts equal strace's. Start-up cancels out between a small job and a large one."""

import subprocess
from collections import Counter

import pytest
from fixed_loads import serve_nginx, serve_redis

SMALL, LARGE = 20, 220
MORE = LARGE - SMALL


@pytest.fixture
def growths(profiler, tmp_path):
    """Given job(prefix, size): the further calls of the large job, by Ferry and by strace."""

    def by_ferry(job, size):
        job(profiler.prefix(), size)
        assert profiler.profile()["lost_calls"] == 0
        return profiler.profile().counts()

    def by_strace(job, size):
        table = tmp_path / "table"
        job(["strace", "-f", "-c", "-U", "name,calls", "-o", table], size)
        rows = [line.split() for line in table.read_text().splitlines()[2:-2]]
        return Counter({name: int(calls) for name, calls in rows})

    def growth(count, job):
        counts = count(job, LARGE)
        counts.subtract(count(job, SMALL))
        return counts

    return lambda job: (growth(by_ferry, job), growth(by_strace, job))


def test_dd(growths):
    def job(prefix, size):
        words = ["dd", "if=/dev/zero", "of=/dev/null", f"count={size}", "status=none"]
        subprocess.run([*prefix, *words], check=True)

    ours, theirs = growths(job)
    assert ours == theirs == Counter(read=MORE, write=MORE)


def test_tar(growths, tmp_path):
    for size in SMALL, LARGE:
        (tmp_path / str(size)).mkdir()
        for number in range(size):
            (tmp_path / f"{size}/{number}").write_bytes(bytes(100 * number))

    def job(prefix, size):
        subprocess.run([*prefix, "tar", "cf", "all.tar", str(size)], cwd=tmp_path, check=True)

    ours, theirs = growths(job)
    assert ours == theirs
    assert ours["openat"] == MORE


def test_nginx(growths, site):
    ours, theirs = growths(lambda prefix, size: serve_nginx(prefix, site, size))
    # The check that nginx listens is a connection too, whose events may share a wait with ours.
    assert abs(ours.pop("epoll_wait") - theirs.pop("epoll_wait")) <= 6
    assert ours == theirs
    assert ours["sendfile"] == MORE


def test_redis(growths, site):
    ours, theirs = growths(lambda prefix, size: serve_redis(prefix, site, size))
    for counts in ours, theirs:
        # Ten times a second, a timer ends a wait and reads /proc/self/stat.
        ticks = counts.pop("openat")
        counts.subtract(read=ticks, close=ticks)
        assert counts.pop("epoll_wait") > 0
        del counts["getpid"]
        # The check that Redis listens may be accepted together with our connection, or before it.
        del counts["accept4"]
        # Background threads and the allocator go by the clock.
        for name in "futex", "madvise", "mmap", "munmap", "mprotect", "sched_yield":
            del counts[name]
    assert ours == theirs
    assert ours["read"] == ours["write"] == MORE
