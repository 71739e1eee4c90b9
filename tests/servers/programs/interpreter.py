"""Modules that are loaded by dlopen, threads, sockets, signals and child processes."""

import bz2
import ctypes
import hashlib
import multiprocessing
import os
import signal
import socket
import sqlite3
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor


def digest(number):
    return hashlib.sha256(bz2.compress(bytes([number]) * 50000)).hexdigest()


def talk_to_self():
    def answer():
        with listener.accept()[0] as peer:
            for number in range(2000):
                peer.sendall(b"%d," % number)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        threads.submit(answer)
        with socket.create_connection(listener.getsockname()) as client:
            return hashlib.sha256(client.makefile("rb").read()).hexdigest()


def interrupt_a_sleep():
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        time.sleep(30)
    except KeyboardInterrupt:
        return "interrupted"
    return "slept"


with ThreadPoolExecutor(4) as threads:
    print(list(threads.map(digest, range(8))), flush=True)
with multiprocessing.Pool(2) as processes:
    print(processes.map(digest, range(4)))
print(talk_to_self(), interrupt_a_sleep())

database = sqlite3.connect("numbers.db")
database.executescript("create table t(n); insert into t values (1), (2), (3);")
print(database.execute("select sum(n) from t").fetchone(), len(ssl.RAND_bytes(16)))

libc = ctypes.CDLL(None, use_errno=True)
print(libc.syscall(39) == os.getpid(), libc.close(999), ctypes.get_errno())
print(subprocess.run(["tr", "a-z", "A-Z"], input=b"child", capture_output=True))
print("finished")
