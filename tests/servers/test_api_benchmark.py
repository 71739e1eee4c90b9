"""A moment of each experiment on the C API. Nothing here depends on how long anything takes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench import paths
from bench.api.experiments import EXPERIMENTS, break_even
from bench.api.probe import Side, started
from bench.errors import BenchError


def test_every_experiment_gives_a_table_figures_and_a_chart(io_uring, tmp_path):
    command = [sys.executable, "-m", "bench.api", "--seconds=0", "--at=32,20000"]
    done = subprocess.run(
        [*command, f"--output={tmp_path}"], cwd=paths.SOURCE.parent, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "results.md").read_text().strip() == done.stdout.strip()
    results = json.loads((tmp_path / "results.json").read_text())["experiments"]
    for experiment in EXPERIMENTS:
        [row] = results[experiment.name]
        assert all(row["figures"][figure.heading]["count"] for figure in experiment.figures)
        assert f"`{experiment.name}`" in done.stdout
        assert (tmp_path / f"{experiment.name}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("work", "content", "complaint"),
    [
        ("reads", bytes(1 << 20), "wrong output"),
        ("reads", b"", "gave 0, not 64"),
        ("writes", bytes(1 << 20), "wrong file size"),
    ],
    ids=["bytes", "result", "size"],
)
def test_the_probe_fails_if_its_file_is_changed(work, content, complaint):
    with started(Side(work)) as probe:
        [file] = Path(f"/proc/{probe.process.pid}/cwd").iterdir()
        file.write_bytes(content)
        with pytest.raises(BenchError, match=complaint):
            probe.run(0)


def test_at_the_break_even_cost_the_ring_and_plain_calls_take_the_same_time():
    plain, ring, crossing, size = 300, 370, 130, 8
    rise = break_even(plain, ring, crossing, size) - crossing
    assert plain + rise == pytest.approx(ring + rise / size)
