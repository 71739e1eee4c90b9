"""lighttpd's tests, on Debian's server. Only the server and what it starts run under Ferry."""

import shutil

from bench.tools import output_of

from . import session
from .suite import Batch, Suite, ending, source_of, tap_outcomes

SERVER = "/usr/sbin/lighttpd"
RESPONDERS = ["fcgi-responder", "scgi-responder"]
LIMIT_S = 300


class Lighttpd(Suite):
    name = "lighttpd"

    def tests(self) -> list[str]:
        return sorted(path.stem for path in source_of("lighttpd").glob("tests/*.t"))

    def prepare(self, tests: list[str]) -> dict[str, str]:
        folder = source_of("lighttpd") / "tests"
        for name in RESPONDERS:
            output_of("cc", f"{name}.c", "-o", name, folder=folder)
        return {}

    def run(self, batch: Batch) -> dict[str, list[str]]:
        (test,) = batch.tests
        folder = shutil.copytree(source_of("lighttpd") / "tests", batch.scratch / "tests")
        output_of("./prepare.sh", folder=folder)
        server = batch.scratch / "lighttpd"
        batch.wrap(SERVER, server)
        command = [f"LIGHTTPD_EXE_PATH={server}", "perl", f"./{test}.t"]
        status = session.run(command, folder, batch.output, LIMIT_S)
        return {test: tap_outcomes(batch.printed()) + ending(status)}
