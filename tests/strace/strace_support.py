"""Making logs, and reading the report of them."""

import json
import subprocess
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
SAMPLE_LOG = HERE / "samples/server.log"
SAMPLE_PROFILE = HERE / "samples/server.profile"


def trace(log, options, *command):
    """Without -o among the options, the log is stderr, with the program's own in it."""
    words = options.replace("-o", f"-o {log}").split()
    with open("/dev/null" if "-o" in words else log, "wb") as stderr:
        subprocess.run(["strace", *words, *command], stdout=subprocess.DEVNULL, stderr=stderr)
    return log


def report(ferry, *files, **options):
    words = [ferry.command, "report", "--json", *files]
    return json.loads(subprocess.check_output(words, **options))


def report_of_text(ferry, text):
    return report(ferry, "-", input=text.encode() if isinstance(text, str) else text)


def counts(document, field="calls"):
    return Counter({call["call"]: call[field] for call in document["calls"] if call[field]})


def kinds(document, call):
    found = Counter()
    for node in document["nodes"]:
        if node["call"] == call:
            found[node["kind"]] += node["calls"]
    return found
