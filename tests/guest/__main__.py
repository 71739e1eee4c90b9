"""Usage: python3 -m tests.guest kernel|glibc|systemd [PYTEST ARGUMENT...]"""

import os
import sys
import tempfile
from pathlib import Path

from bench import database
from bench.errors import BenchError
from bench.paths import BUILD
from tests.guest import debs, machine, trixie

BEHAVIOUR_TESTS = (
    *("tests/gate", "tests/hazards", "tests/files", "tests/differential", "tests/threads"),
    *("tests/api", "tests/multicall", "tests/polling/test_polling_library.py"),
    *(
        f"tests/servers/test_{name}.py"
        for name in (
            *("engines", "key_value_stores", "lighttpd", "nginx_operations", "nginx_serving"),
            *("polled_engine", "slow_clients", "threaded_operations"),
        )
    ),
)


def pytest_on(paths: tuple[str, ...], arguments: list[str]) -> list[str]:
    """Paths among the arguments take the place of `paths`."""
    options = ["-p", "no:cacheprovider", "-o", f"testpaths={' '.join(paths)}"]
    options += ["--deselect", "tests/polling/test_polling_library.py::test_benchmarks_tabulate"]
    return ["/usr/bin/python3", "-m", "pytest", *options, *arguments]


def in_guest(command: list[str]) -> int:
    slowdown = os.environ.get("TEST_SLOWDOWN", "5")
    passed = {"BUILD": BUILD, "TEST_SLOWDOWN": slowdown, "PYTEST_TIMEOUT": 120 * int(slowdown)}
    if seeds := os.environ.get("DIFFERENTIAL_SEEDS"):
        passed["DIFFERENTIAL_SEEDS"] = seeds
    return machine.run(["env", *(f"{name}={value}" for name, value in passed.items()), *command])


def main() -> int:
    match sys.argv[1:]:
        case ["kernel", *arguments]:
            return in_guest(pytest_on(BEHAVIOUR_TESTS, ["-p", "tests.guest.once", *arguments]))
        case ["glibc", *arguments]:
            return trixie.build_and_run(pytest_on(BEHAVIOUR_TESTS, arguments))
        case ["systemd", *arguments]:
            debs.download(*debs.APACHE)
            with tempfile.TemporaryDirectory() as folder:  # The guest would take minutes.
                database.provide_data(Path(folder), debs.FOLDER)
            return in_guest(pytest_on(("tests/guest/units.py",), arguments))
    raise BenchError(__doc__)


try:
    sys.exit(main())
except BenchError as error:
    sys.exit(str(error))
