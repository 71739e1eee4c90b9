"""costly_server.py PORT JOURNAL TRAIT...: spends a known amount of CPU on each connection.

It adds its pid and its FERRY_ENGINE, or "native", to the journal.
"""

import os
import signal
import socket
import sys
import time

port, journal, *traits = sys.argv[1:]
under_ferry = "libferry-preload" in os.environ.get("LD_PRELOAD", "")
side = "ferry" if under_ferry else "native"


def sign():
    with open(journal, "a") as file:
        print(os.getpid(), os.environ.get("FERRY_ENGINE") if under_ferry else side, file=file)


def answer(connection):
    end = time.process_time() + (0.15 if f"slow-{side}" in traits else 0.05)
    while time.process_time() < end:
        sum(range(1000))
    connection.sendall(b"done\n")


if "daemon" in traits and os.fork():
    sys.exit()
if "daemon" in traits:
    os.setsid()
if "stubborn" in traits:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "careless" in traits:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
if "late" in traits:
    time.sleep(0.2)
sign()
listener = socket.create_server(("127.0.0.1", int(port)), reuse_port="reuse-port" in traits)
while True:
    with listener.accept()[0] as client:
        if f"crash-{side}" in traits:
            sys.exit("out of luck")
        if "forking" not in traits:
            answer(client)
        elif os.fork() == 0:
            answer(client)
            os._exit(0)
        else:
            os.wait()
