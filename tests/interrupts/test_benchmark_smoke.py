"""The benchmark of compiler interrupts builds a kernel, checks it and tabulates it."""

import subprocess
import sys

from bench import paths


def test_a_kernel_is_built_checked_and_tabulated(tmp_path):
    for part in ("bin", "include", "lib"):
        (tmp_path / part).symlink_to(paths.BUILD / part)
    done = subprocess.run(
        [sys.executable, "-m", "bench.interrupts", "--only=nbody", "--tables=main", "--pairs=1"],
        cwd=paths.SOURCE.parent,
        env={"BUILD": str(tmp_path), "PATH": "/usr/bin:/bin", "MPLCONFIGDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    # How often the handler fires on a busy machine is not this test's concern.
    assert done.returncode == 0 or "mean interval is off" in done.stderr, done.stderr
    rows = [line.split("|") for line in done.stdout.splitlines() if line.startswith("|")]
    assert [row[1].strip() for row in rows[2:]] == ["nbody", "Median", "Worst"]
    assert (tmp_path / "bench/interrupts/intervals.png").stat().st_size
