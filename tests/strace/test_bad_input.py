"""Files that are no profile and no log, damaged ones, and huge ones."""

import gzip
import json
import lzma
import os
import pty
import random
import re
import select
import subprocess

import pytest
from cli.cli_support import assert_refused, call
from strace_support import SAMPLE_LOG, SAMPLE_PROFILE, counts, report, trace

LOG = SAMPLE_LOG.read_bytes()
PROFILE = SAMPLE_PROFILE.read_bytes()
LTRACE = b'getenv("LANG")      = nil\nmalloc(5)      = 0x55d0\n+++ exited (status 0) +++\n'
MEMORY_LIMIT = 128 << 20

REFUSALS = {
    "is empty": b"",
    "is neither a profile nor an strace log": b"Dear diary,\nf(x) = 1\n",
    "is not text": bytes(range(256)),
    "gzip -dc": gzip.compress(LOG),
    "xz -dc": lzma.compress(LOG),
    "UTF-16": LOG.decode().encode("utf-16"),
    "of perf": b"PERFILE2h\0\0\0",
    "is a program": b"\x7fELF\2\1\1\0",
    "of ltrace": LTRACE,
    "strace said: attach: \\x1b[2J": b"strace: attach: \x1b[2J\n",
    "without a filter": b"+++ exited with 0 +++\n",
    "damaged profile": PROFILE[:300],
    "use a newer Ferry": PROFILE.replace(b'"version": 1', b'"version": 2'),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_the_message_names_file_and_cause(ferry, tmp_path, cause):
    file = tmp_path / "in\nput"
    file.write_bytes(REFUSALS[cause])
    result = call(ferry.command, "report", file)
    assert_refused(result, 1, cause)
    assert "in\\x0aput" in result.stderr


def test_paths_that_are_of_no_use(ferry, tmp_path):
    for files, cause in [
        ([tmp_path], f"{tmp_path}: Is a directory"),
        ([tmp_path / "missing"], "missing: No such file"),
        ([tmp_path / "missing/too"], "too: No such file"),
        (["-"], "standard input is empty"),
        (["/dev/zero"], "is not text"),
        ([SAMPLE_LOG, SAMPLE_PROFILE], "server.profile is a profile"),
        ([SAMPLE_LOG, __file__], "test_bad_input.py "),
        ([trace(tmp_path / "table", "-c -o", "true")], "table has only the table of `strace -c`"),
    ]:
        assert_refused(call(ferry.command, "report", *files), 1, cause)


def mutate(sample, chance):
    pieces = re.findall(rb"\w+|\W", sample)
    extremes = [b"", b"-1", b"0", b"9" * 19, b"2147483648", b"\0", b"\xff", b"\x1b", b"\n", b"null"]
    for _ in range(chance.choice([1, 2, 30])):
        pieces[chance.randrange(len(pieces))] = chance.choice(chance.choice([pieces, extremes]))
    return b"".join(pieces)


@pytest.mark.parametrize("sample", [LOG, PROFILE], ids=["log", "profile"])
def test_mutations_are_read_or_refused(ferry, sample):
    for seed in range(300):
        chance = random.Random(seed)
        output = chance.choice([[], ["--json"], ["--dot"]])
        words = [ferry.command, "report", *output, "-"]
        result = subprocess.run(words, input=mutate(sample, chance), capture_output=True)
        assert (result.returncode, len(result.stderr.splitlines())) in [(0, 0), (1, 1)], seed
        assert result.returncode == 0 or b"standard input" in result.stderr, seed
        assert b"\x1b" not in result.stdout + result.stderr, seed


def numbered(line, count):
    return (
        "".join(line.format(i=i) for i in range(start, start + 1000))
        for start in range(1, count, 1000)
    )


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        (lambda: numbered("{i} getpid() = 1\n", 100_000), 100_000),
        (lambda: numbered('{i} execve("/{i}", [], NULL) = 0\n', 30_000), 30_000),
        (lambda: numbered("1 dup(0) = {i}\n1 fork() = {i}\n", 3000), 6000),
        (lambda: numbered("{i} write(1, " + "x" * 50_000 + " <unfinished ...>\n", 3000), 3000),
        (lambda: numbered("1 close(1) = -1 E{i} (?)\n", 110_000), 110_000),
        (lambda: ['write(1, "', *["x" * (1 << 20)] * 150, '", 9) = 9\n'], 1),
    ],
    ids=["pids", "programs", "descriptors", "unfinished", "errors", "one-line"],
)
def test_memory_is_bounded(ferry, pieces, calls):
    words = ["prlimit", f"--as={MEMORY_LIMIT}", ferry.command, "report", "--json", "-"]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as reader:
        reader.stdin.writelines(pieces())
        document = json.loads(reader.communicate()[0])
    assert (document["totals"]["calls"], document["lost_calls"]) == (calls, 0)


def test_garbage_names_are_not_all_kept(ferry):
    log = "".join(numbered("1 name{i}() = 0\n", 5000)) + "1 getpid() = 1\n"
    found = counts(report(ferry, "-", input=log.encode()))
    assert (len(found), found["getpid"]) == (1025, 1)


def test_progress_shows_on_a_terminal(ferry):
    screen, terminal = pty.openpty()
    words = [ferry.command, "report", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(words, stderr=terminal, **pipes) as reader:
        while not select.select([screen], [], [], 0.05)[0]:
            reader.stdin.write(LOG * 100)
    shown = os.read(screen, 4096)
    while not shown.endswith(b"\r\x1b[K"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rReading")
