"""A server under a tool that watches its system calls."""

import contextlib
import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bench.cores import LOAD_CORE, SERVER_CORE, pinned_to
from bench.load import loading
from bench.paths import FERRY
from bench.server import running, wait_until
from bench.slices import Load
from bench.workloads import Workload


def ferry_profile(output: Path) -> list[str]:
    """The words that go in front of a command."""
    return [str(FERRY), "profile", "-o", str(output), "--"]


def ferry_report(profile: Path) -> Any:
    return json.loads(subprocess.check_output([str(FERRY), "report", "--json", str(profile)]))


@contextlib.contextmanager
def under(prefix: Sequence[str], workload: Workload, site: Path) -> Iterator[Load]:
    """The tool shares the server's core, and gets time to write its results."""
    pinned = [*pinned_to(SERVER_CORE), *prefix]
    with running(workload.recipe, site, pinned, scenery_prefix=pinned_to(LOAD_CORE)) as server:
        with loading(server, workload.traffic, site, pinned_to(LOAD_CORE)) as load:
            load.run(0)
            yield load
        if "profile" in prefix:
            server.launched.terminate()
            wait_until(lambda: server.launched.poll() is not None, "the profile is written")
