"""The clustering compiler's benchmark runs, and the two builds of each loop agree."""

import subprocess
import sys

from bench import paths

LOOPS = ["copy-256k-files", "records-tcp", "records-call-pipe", "seek-read", "unmerged-udp"]


def test_loops_are_built_compared_and_tabulated(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "bench.cluster", "--seconds=0", f"--only={','.join(LOOPS)}"],
        cwd=paths.SOURCE.parent,
        env={"BUILD": str(paths.BUILD), "PATH": "/usr/bin:/bin", "TMPDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    rows = [line.split("|") for line in done.stdout.splitlines() if line.startswith("|")]
    assert [row[1].strip() for row in rows[2:]] == LOOPS
    assert not list(tmp_path.iterdir())
