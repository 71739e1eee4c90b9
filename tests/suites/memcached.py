"""memcached's Perl tests, on Debian's server. Only the server runs under Ferry."""

import shutil

from bench.tools import output_of

from . import session
from .suite import Batch, Suite, ending, matching, source_of, tap_outcomes

SERVER = "/usr/bin/memcached"
# The tests always give an option that only the debug build has.
DROP_DEBUG_OPTION = """
for word; do
    shift
    [ "$word" = relaxed_privileges ] && word=hashpower=16
    set -- "$@" "$word"
done
"""
# They take TCP, where Ferry does most, only if the help has no Unix sockets.
PREFER_TCP = f'[ "$1" = -h ] && {{ {SERVER} -h | grep -v unix-socket; exit; }}'
LEFT_OUT = {
    "expirations": "it needs the debug build",
    "line-lengths": "it checks the source, not the server",
    "whitespace": "it checks the source, not the server",
}
LIMIT_S = 900


class Memcached(Suite):
    name = "memcached"
    jobs_per_core = 3
    uncounted = ("binary-extstore", "maxconns")

    def tests(self) -> list[str]:
        return sorted(path.stem for path in source_of("memcached").glob("t/*.t"))

    def prepare(self, tests: list[str]) -> dict[str, str]:
        output_of("cc", "timedrun.c", "-o", "timedrun", folder=source_of("memcached"))
        return matching(tests, LEFT_OUT)

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        shutil.copytree(source_of("memcached") / "t", batch.scratch / "t")
        shutil.copy(source_of("memcached") / "timedrun", batch.scratch)
        prelude = DROP_DEBUG_OPTION + ("" if test == "unixsocket" else PREFER_TCP)
        batch.wrap(SERVER, batch.scratch / "memcached-debug", prelude)
        variables = ["SSL_TEST=1"] if test.startswith("ssl_") else []
        command = [*variables, "perl", f"t/{test}.t"]
        status = session.run(command, batch.scratch, batch.output, LIMIT_S)
        return {test: tap_outcomes(batch.printed()) + ending(status)}
