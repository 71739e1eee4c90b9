"""Builds Debian's lighttpd twice: as it is, and with ESCA's calls in its event loop."""

import os
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from bench import debian_source, paths
from bench.errors import BenchError
from bench.recipes import LIGHTTPD, Recipe
from bench.tools import output_of

_FOLDER = paths.BUILD / "bench/lighttpd"
_SOURCE = _FOLDER / "source"
_OBJECTS = _FOLDER / "objects"
_PRODUCTS = _OBJECTS / "build"
UNPATCHED = _FOLDER / "lighttpd"
PATCHED = _FOLDER / "lighttpd-esca"

# The event handlers only queue connections. All their reading and writing is in the queue's run.
_EDITS = {
    r"\A": "long esca_init(void), batch_start(void), batch_flush(void);\n",
    r"^static void server_main_loop .*\{$": r"\g<0>\n\tesca_init();",
    r"^(\s+)server_run_con_queue\(joblist.*;$": r"\1batch_start();\n\g<0>\n\1batch_flush();",
}


def patched(server_c: str) -> str:
    for pattern, replacement in _EDITS.items():
        server_c, count = re.subn(pattern, replacement, server_c, flags=re.MULTILINE)
        if count != 1:
            raise BenchError(f"this version's server.c has {count} places like {pattern}")
    return server_c


def _build(program: Path, libraries: str) -> None:
    options = ["-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DWITH_PCRE2=OFF", "-DWITH_ZLIB=OFF"]
    linking = f"-DCMAKE_C_STANDARD_LIBRARIES={libraries}"
    output_of("cmake", f"-S{_SOURCE}", f"-B{_OBJECTS}", "-GNinja", *options, linking)
    jobs = os.environ.get("JOBS", str(os.cpu_count()))
    output_of("ninja", f"-C{_OBJECTS}", f"-j{jobs}", "lighttpd", "mod_dirlisting")
    shutil.copy(_PRODUCTS / "lighttpd", program)


def build_both() -> None:
    if PATCHED.exists():
        return
    print(f"Building lighttpd in {_FOLDER}", file=sys.stderr)
    shutil.rmtree(_FOLDER, ignore_errors=True)  # A build that was cut short may be half patched.
    _FOLDER.mkdir(parents=True)
    debian_source.fetch("lighttpd", _SOURCE)
    _build(UNPATCHED, "")
    shutil.copy(_PRODUCTS / "mod_dirlisting.so", _FOLDER)
    server_c = _SOURCE / "src/server.c"
    server_c.write_text(patched(server_c.read_text()))
    _build(PATCHED, f"{paths.ESCA_LIBRARY} -Wl,-rpath,{paths.ESCA_LIBRARY.parent}")


def recipe(program: Path) -> Recipe:
    return replace(LIGHTTPD, command=(str(program), "-m", str(_FOLDER), *LIGHTTPD.command[1:]))
