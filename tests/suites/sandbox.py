"""Confines a command: it has only loopback, sees only its own processes, and has its own /tmp.

Run as a program, this is the first process inside. When it ends, the kernel ends all the others.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
MS_BIND = 0x1000
PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL = 47, 4
TMP_OPTIONS = "size=2g,mode=1777"
SIGNALLED = 128  # plus the signal, as a shell has it

libc = ctypes.CDLL(None, use_errno=True)


def launcher(kept: str) -> list[str]:
    """The words that go in front of a command. The folder `kept` stays visible, even in /tmp."""
    user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    spaces = ["--net", "--ipc", "--pid", "--mount-proc", "--kill-child"]
    return ["unshare", *user, *spaces, sys.executable, "-I", "-S", __file__, kept]


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    if libc.mount(source.encode(), target.encode(), kind.encode(), flags, options.encode()):
        raise OSError(ctypes.get_errno(), f"cannot mount {target}")


def raise_loopback() -> None:
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def furnish(kept: str) -> None:
    raise_loopback()
    # Suites use fixed names in /tmp, or names made of a pid, which is no longer unique.
    handle = os.open(kept, os.O_PATH)
    mount("tmpfs", "/tmp", "tmpfs", options=TMP_OPTIONS)
    os.makedirs(kept, exist_ok=True)
    mount(f"/proc/self/fd/{handle}", kept, flags=MS_BIND)
    with open("/tmp/.nsswitch.conf", "w") as file:
        file.write("hosts: files\n")  # so that nothing even tries the host's name server
    mount(file.name, "/etc/nsswitch.conf", flags=MS_BIND)
    libc.prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)


def main(kept: str, *command: str) -> int:
    furnish(kept)
    if not (child := os.fork()):
        os.setsid()
        # A background job inherits ignored signals, which tests do not expect.
        os.execvp("env", ["env", "--default-signal", *command])
    while (ended := os.wait())[0] != child:
        pass
    status = os.waitstatus_to_exitcode(ended[1])
    return status if status >= 0 else SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
