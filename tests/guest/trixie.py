"""Debian 13 in a folder, for its glibc and its GCC. The kernel is the host's."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.errors import BenchError
from bench.tools import output_of
from tests.guest import debs

ROOT = debs.FOLDER / "trixie"
PURPOSES = ("build", "demo", "polling", "newer-glibc")


def _bootstrap() -> None:
    mirrors = output_of("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian").split()
    if not mirrors:
        raise BenchError("apt knows no archive of Debian's; try `apt-get update`")
    print(f"Installing Debian 13 in {ROOT}", flush=True)
    unfinished = ROOT.with_suffix(".new")
    unfinished.mkdir(parents=True, exist_ok=True)
    debootstrap = ["debootstrap", "--variant=minbase", "trixie", str(unfinished), mirrors[0]]
    output_of("unshare", "--mount", *debootstrap)
    unfinished.rename(ROOT)


def _run(*command: str) -> int:
    """Whatever it leaves running ends with its namespace. The shell reaps orphans."""
    unshare = ["unshare", "--mount", "--pid", "--kill-child"]
    enter = [str(Path(__file__).with_name("enter")), str(ROOT), "sh", "-c", '"$@"; exit', "sh"]
    # CMake's variables, for one, may name programs that only the host has.
    kept = ("PATH", "TERM", "DIFFERENTIAL_SEEDS", "TEST_SLOWDOWN", "http_proxy")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    return subprocess.run([*unshare, *enter, *command], env=environment).returncode


def build_and_run(command: Sequence[str]) -> int:
    if os.geteuid() != 0:
        raise BenchError("debootstrap and its mounts need root")
    if not ROOT.exists():
        _bootstrap()
    configure = ("-G", "Ninja", "--log-level=WARNING", "-DFERRY_TESTS=ON", "-DFERRY_WERROR=ON")
    return (
        _run("scripts/install-packages", *PURPOSES)
        or _run("cmake", "-S", ".", "-B", "/build", *configure)
        or _run("cmake", "--build", "/build", "--parallel", os.environ.get("JOBS", "1"))
        or _run("getconf", "GNU_LIBC_VERSION")
        or _run(*command)
    )
