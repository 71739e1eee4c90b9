"""Where the benchmark's own files and the built programs are."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
CONFIGS = SOURCE / "configs"
PROGRAMS = SOURCE / "programs"

BUILD = Path(os.environ.get("BUILD", SOURCE.parent / "build")).resolve()
FERRY = BUILD / "bin/ferry"
PRELOAD_LIBRARY = BUILD / "lib/libferry-preload.so"
ESCA_LIBRARY = BUILD / "lib/libferry-esca.so"
PLUGIN = BUILD / "lib/libferry-plugin.so"
LOAD = BUILD / "bench/bin/load"
GATE_PROBE = BUILD / "bench/bin/gate-probe"
API_PROBE = BUILD / "bench/bin/api-probe"
RUNTIME_SERVERS = BUILD / "bench/bin"
ECHO_SERVER = BUILD / "bench/bin/echo-server"
