"""Runs gdb."""

import subprocess


def gdb(commands, *target):
    steps = [word for command in commands for word in ("-ex", command)]
    command = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", *steps, *target]
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout
