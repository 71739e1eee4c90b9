"""stress-ng's stressors with --verify, each for a second, without privileges and within limits."""

from . import session
from .suite import PASS, SKIP, Batch, Suite, ending

# None of these exhausts memory, disk or pids, or changes anything beyond its own processes.
# timerfd, and sock on Unix sockets, fail natively in Debian 12.
PLAIN = """
    sock sockabuse sockfd sockpair udp sendfile splice tee vm-splice
    epoll poll eventfd pipe fifo
    access chdir chmod chown copy-file dentry dir dnotify dup fallocate fcntl file-ioctl filename
    flock fstat getdent hdd inotify lease link locka lockf lockofd open readahead rename seek
    symlink sync-file touch utime xattr
    alarm itimer sigabrt sigchld sigfd sigfpe sigio signal signest sigpending sigpipe sigq sigrt
    sigsegv sigsuspend sigtrap timer
    close context exit-group futex mutex nanosleep pthread sem sleep tlb-shootdown yield
"""
OPTIONS = {
    "chdir": "--chdir-dirs 256",
    "copy-file": "--copy-file-bytes 128M",
    "dir": "--dir-dirs 256",
    "fallocate": "--fallocate-bytes 8M",
    "hdd": "--hdd-bytes 8M",
    "pthread": "--pthread-max 32",
    "readahead": "--readahead-bytes 8M",
    "seek": "--seek-size 8M",
    "sleep": "--sleep-max 32",
    "sync-file": "--sync-file-bytes 8M",
}
VARIANTS = {
    "epoll.ipv4": "--epoll-domain ipv4",
    "epoll.ipv6": "--epoll-domain ipv6",
    "sock.ipv6": "--sock-domain ipv6",
    "sock.nodelay": "--sock-nodelay",
    "sock.random": "--sock-opts random",
    "sock.sendmmsg": "--sock-opts sendmmsg",
    "sock.sendmsg": "--sock-opts sendmsg",
}
STRESSORS = dict.fromkeys(PLAIN.split(), "") | OPTIONS | VARIANTS
LIMITS = ["prlimit", "--nofile=1024", "--core=0"]
COMMON = ["--verify", "--timeout=1", "--metrics-brief", "--temp-path=/tmp", "--no-oom-adjust"]
NO_RESOURCE, NOT_IMPLEMENTED = 3, 4
LIMIT_S = 120


class StressNg(Suite):
    name = "stress-ng"
    jobs_per_core = 1

    def tests(self) -> list[str]:
        return sorted(STRESSORS)

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        stressor = [f"--{test.partition('.')[0]}=1", *STRESSORS[test].split()]
        command = [*LIMITS, *session.UNPRIVILEGED, *batch.launcher, "stress-ng", *COMMON, *stressor]
        status = session.run(command, batch.scratch, batch.output, LIMIT_S)
        text = batch.printed()
        if status in (NO_RESOURCE, NOT_IMPLEMENTED) or "skipping" in text:
            return {test: [SKIP]}
        # Some stressors report a failed check, or die, and still leave the status at 0.
        complaints = [word for word in (" fail: ", " error: ", "terminated") if word in text]
        return {test: [word.strip(" :") for word in complaints] + ending(status) or [PASS]}
