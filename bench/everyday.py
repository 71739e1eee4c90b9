"""What `ferry run` costs programs that are no servers, such as a server's children."""

import argparse
import sys

from bench.command_line import duration, require_built, run_main
from bench.commands import Command
from bench.ferry import ferry_run
from bench.host import host_line
from bench.markdown import markdown_table
from bench.table import with_quartiles
from bench.timing import compare

_THREADS = "import threading as t\nfor _ in range(5000): x = t.Thread(); x.start(); x.join()"
_SOURCE = "#include <stdio.h>\nint main(void) { return puts(__FILE__); }"
_PROGRAMS = {
    "A shell starts 200 small programs": ["sh", "-c", "for i in $(seq 200); do /bin/true; done"],
    "A shell forks 500 times": ["sh", "-c", "for i in $(seq 500); do (:); done"],
    "gcc builds a small program": ["sh", "-c", 'echo "$0" | gcc -O2 -xc -', _SOURCE],
    "Python imports asyncio and ssl": [sys.executable, "-c", "import asyncio, ssl"],
    "Python starts 5,000 threads": [sys.executable, "-c", _THREADS],
    "find lists /usr/include": ["find", "/usr/include", "-size", "+64k"],
    "grep reads /usr/include": ["grep", "-rc", "sendfile", "/usr/include"],
    "dd copies 200,000 single bytes": [
        "dd",
        "if=/dev/zero",
        "of=/dev/null",
        "bs=1",
        "count=200000",
        "status=none",
    ],
}


def main() -> int:
    parser = argparse.ArgumentParser("bench.everyday", description=__doc__)
    parser.add_argument("--seconds", type=duration, default=6, help="for each (default 6)")
    seconds = parser.parse_args().seconds
    require_built("bench-everyday")
    rows = []
    for name, words in _PROGRAMS.items():
        result = compare(Command(words), Command([*ferry_run(), *words]), seconds)
        times = [f"{each * 1000:.1f}" for each in (result.native_seconds, result.other_seconds)]
        rows.append([name, " / ".join(times), with_quartiles(result.cpu_ratio, between=" to ")])
    headings = ["Program", "Milliseconds, native / Ferry", "Ferry's CPU over native"]
    print(f"{host_line()}.\n\n{markdown_table(headings, rows)}")
    return 0


if __name__ == "__main__":
    run_main("bench.everyday", main)
