"""What the file scenarios need from the host."""

import functools
import subprocess
import tempfile

import pytest

NAMESPACES = ["unshare", "--map-root-user", "--mount"]

needs_namespaces = pytest.mark.skipif(
    subprocess.run([*NAMESPACES, "true"], capture_output=True).returncode != 0,
    reason="this host refuses user namespaces",
)


@functools.cache
def reports_changes():
    """Whether inotify can vouch for temporary files. In a container it often cannot."""
    kind = subprocess.check_output(["stat", "-f", "-c", "%T", tempfile.gettempdir()], text=True)
    return kind.strip() in ("ext2/ext3", "xfs", "btrfs", "tmpfs")
