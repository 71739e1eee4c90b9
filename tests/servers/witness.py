"""Tells from strace's record alone whose code made each system call."""

import re
from collections import Counter
from pathlib import Path

FERRY = "libferry-preload.so"
TRAMPOLINE = "anonymous memory"
MAPPED_BY_KERNEL = "the program, the loader or the vDSO"
VDSO_CALLS = {"clock_gettime", "clock_getres", "gettimeofday"}

CALL = re.compile(r"\[([0-9a-f]+)\] (\w+)\((.*)")
MAPPING = re.compile(r"\w+, (\d+), ([\w|]+), [\w|]+, (?:-1|\d+<(.*)>.*), \w+\) += (0x[0-9a-f]+)")


def strace_prefix(folder, *variables):
    """Records each task in a file of `folder`. The variables are set for the command alone."""
    settings = [f"--env={variable}" for variable in variables]
    return ["strace", "-ff", "-i", "-y", "-o", str(folder / "task"), *settings, "--"]


class Evidence:
    """
    calls: the number of calls of each (origin, name), leaving out the loader's before Ferry starts.
    programs_without_ferry: those that ran to their end, or to an exec, with no call from Ferry.
    """

    def __init__(self, folder):
        records = [self._read(path) for path in folder.glob("task.*")]
        self.tasks = len(records)
        # Addresses are random, so one list serves for all processes.
        self._mappings = [each for record in records for each in self._mappings_in(record)]
        self._origins = {}
        self.calls = Counter()
        self.programs_without_ferry = []
        for record in records:
            self._hear(record)

    @property
    def escapes(self):
        return {
            (origin, name): count
            for (origin, name), count in self.calls.items()
            if origin not in (FERRY, TRAMPOLINE)
            and not (origin == MAPPED_BY_KERNEL and name in VDSO_CALLS)
        }

    def count(self, *names):
        return sum(count for (_, name), count in self.calls.items() if name in names)

    @staticmethod
    def _read(path):
        matches = map(CALL.match, path.read_text(errors="replace").splitlines())
        return [(int(match[1], 16), match[2], match[3]) for match in matches if match]

    @staticmethod
    def _mappings_in(record):
        for _, name, rest in record:
            if name == "mmap" and (match := MAPPING.match(rest)):
                size, protection, path, start = match.groups()
                if not path or "PROT_EXEC" in protection:
                    addresses = range(int(start, 16), int(start, 16) + int(size))
                    yield addresses, Path(path).name if path else TRAMPOLINE

    def _origin(self, address):
        if address not in self._origins:
            names = {name for addresses, name in self._mappings if address in addresses}
            # Where memory was used twice, suspect the library.
            suspects = names - {TRAMPOLINE} or names or {MAPPED_BY_KERNEL}
            self._origins[address] = min(suspects)
        return self._origins[address]

    def _hear(self, record):
        starting = None  # the program that has been loaded, until Ferry makes a call in it
        for position, (address, name, rest) in enumerate(record):
            origin = self._origin(address)
            is_exec = name in ("execve", "execveat") and rest.endswith("= 0")
            if origin == FERRY:
                starting = None
            # A record that opens with an exec from outside Ferry is strace starting the command.
            is_launch = is_exec and position == 0 and origin == MAPPED_BY_KERNEL
            # The loader has libc look up the stack limit, before it runs any constructor.
            is_loaders = origin == MAPPED_BY_KERNEL or (name, origin) == ("prlimit64", "libc.so.6")
            if not is_launch and not (starting and is_loaders):
                self.calls[origin, name] += 1
            if is_exec:
                if starting:
                    self.programs_without_ferry.append(starting)
                starting = rest.partition(",")[0]
        if starting:
            self.programs_without_ferry.append(starting)
