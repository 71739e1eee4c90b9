"""What the file scenarios need from the host."""

import ctypes
import functools
import subprocess
import tempfile

import pytest

NAMESPACES = ["unshare", "--map-root-user", "--mount"]

needs_namespaces = pytest.mark.skipif(
    subprocess.run([*NAMESPACES, "true"], capture_output=True).returncode != 0,
    reason="this host refuses user namespaces",
)

SYS_LANDLOCK_CREATE_RULESET = 444
LANDLOCK_CREATE_RULESET_VERSION = 1


def landlock_version():
    """Negative if there is none."""
    words = (SYS_LANDLOCK_CREATE_RULESET, 0, 0, LANDLOCK_CREATE_RULESET_VERSION)
    return ctypes.CDLL(None).syscall(*map(ctypes.c_long, words))


needs_landlock = pytest.mark.skipif(landlock_version() < 0, reason="this kernel has no Landlock")


@functools.cache
def reports_changes():
    """Whether inotify can vouch for temporary files. In a container it often cannot."""
    kind = subprocess.check_output(["stat", "-f", "-c", "%T", tempfile.gettempdir()], text=True)
    return kind.strip() in ("ext2/ext3", "xfs", "btrfs", "tmpfs")
