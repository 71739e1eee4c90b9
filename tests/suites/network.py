"""A network namespace, for a test that needs no more of the sandbox."""

from .sandbox import libc, raise_loopback

CLONE_NEWNET = 0x40000000


def keep_only_loopback() -> bool:
    """Moves this thread to a new namespace, if it has the privilege."""
    if libc.unshare(CLONE_NEWNET):
        return False
    raise_loopback()
    return True
