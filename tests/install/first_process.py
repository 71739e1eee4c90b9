"""Answers one request on the listener that is its stdin, and ends during the second."""

import ctypes
import os
import resource
import signal
import socket
import sys

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
divide = ctypes.CDLL(None).div
listener = socket.socket(fileno=0)
connection, _ = listener.accept()
connection.recv(1)
connection.send(b"!")
connection.recv(1)


def say_last_words_from_a_child():
    """On a connection of its own, because output on an inherited one is never held."""
    with socket.create_connection(listener.getsockname()) as client:
        if os.fork() == 0:
            own, _ = listener.accept()
            own.recv(1)
            pending = signal.SIGVTALRM
            signal.pthread_sigmask(signal.SIG_BLOCK, [pending])
            signal.raise_signal(pending)
            own.send(b"last words")
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [pending])
        client.send(b"?")
        status = os.wait()[1]
        connection.send(client.recv(100))
        sys.exit(os.WTERMSIG(status))


if sys.argv[1] == "child":
    say_last_words_from_a_child()
connection.send(b"last words")
if sys.argv[1] == "abort":
    os.abort()  # pid 1 survives SIGABRT, so glibc goes on to a forbidden instruction
if sys.argv[1] == "divide":
    divide(1, 0)
