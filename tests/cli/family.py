"""A process that runs each line of its input, and answers with the line's value."""

import os
import signal
import subprocess
import sys
import threading


def work(calls):
    for _ in range(calls):
        os.getppid()


def worker(calls, then=signal.pause):
    """Forks a child, and returns its pid once it has made its calls."""
    done, tell = os.pipe()
    pid = os.fork()
    if pid == 0:
        work(calls)
        os.write(tell, b".")
        then()
        os._exit(0)
    os.read(done, 1)
    return pid


def past_worker(calls, killed):
    pid = worker(calls) if killed else worker(calls, then=int)
    if killed:
        os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def past_thread(calls):
    thread = threading.Thread(target=work, args=[calls])
    thread.start()
    thread.join()


def fork_steadily(children):
    for _ in range(children):
        worker(0)


def rename(name):
    with open("/proc/self/comm", "wb") as comm:
        comm.write(name)


def start_cat():
    """Returns once it runs."""
    cat = subprocess.Popen("cat", stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    started.append(cat)
    cat.stdin.write(b".")
    cat.stdout.read(1)


def run_into(path, words):
    with open(path, "w") as output:
        return subprocess.call(words, stdout=output)


started = []
for line in sys.stdin:
    print(eval(line), flush=True)
