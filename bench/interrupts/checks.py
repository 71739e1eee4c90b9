"""Whether an instrumented program still does what the native one does, with its handler firing."""

from dataclasses import replace

from bench.commands import Command, output_digests
from bench.errors import BenchError
from bench.interrupts.builds import Build
from bench.interrupts.driver import driven, with_report

_IN_SCRATCH = """scratch=$PWD/scratch; mkdir "$scratch"; trap 'rm -r "$scratch"' EXIT; cd scratch"""


def require_same_output(name: str, native: Command, instrumented: Command) -> int:
    """Returns how often the handler fired."""
    digests, report = with_report(output_digests, instrumented)
    if digests != output_digests(native):
        raise BenchError(f"the output of {name} differs from native's")
    if not report or not report.firings:
        raise BenchError(f"the handler never fired in {name}")
    return report.firings


def _own_tests(build: Build, script: str, interval: int) -> Command:
    for name, main in build.program.testers.items():
        build.link(name, main)
    # Only what it prints is compared: its files may hold times.
    command = driven(["bash", "-euo", "pipefail", "-c", f"{_IN_SCRATCH}\n{script}"], interval)
    places = {"SOURCE": build.source, "PROGRAM": build.executable, "BIN": build.executable.parent}
    more = {name: str(path) for name, path in places.items()}
    return replace(command, environment={**command.environment, **more})


def check(native: Build, ferry: Build, interval: int) -> list[str]:
    """Returns the program's row of the table."""
    firings = require_same_output(
        ferry.name, driven(native.workload()), driven(ferry.workload(), interval)
    )
    if script := ferry.program.check:
        firings += require_same_output(
            f"{ferry.name}'s tests",
            _own_tests(native, script, 0),
            _own_tests(ferry, script, interval),
        )
    return [ferry.name, ferry.program.check_title, "pass", f"{firings:,}"]
