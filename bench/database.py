"""MariaDB's data: the table of sysbench's OLTP tests."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from bench.errors import BenchError

ROWS = 100_000  # 25 MB, which fits the default buffer pool

# What `sysbench prepare` makes, without the need for a running server.
_TABLE = f"""
CREATE DATABASE sbtest CHARACTER SET utf8mb4;
USE sbtest;
CREATE TABLE sbtest1 (
    id INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY,
    k INTEGER DEFAULT 0 NOT NULL,
    c CHAR(120) DEFAULT '' NOT NULL,
    pad CHAR(60) DEFAULT '' NOT NULL) ENGINE = InnoDB;
INSERT INTO sbtest1
    SELECT seq, 1 + CRC32(seq) % {ROWS}, LEFT(SHA2(seq, 512), 119), LEFT(SHA2(seq, 256), 59)
    FROM seq_1_to_{ROWS};
CREATE INDEX k_1 ON sbtest1 (k);
"""


def _output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    if done.returncode:
        raise BenchError(f"{command[0]} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def _install(data: Path) -> None:
    with tempfile.NamedTemporaryFile("w", prefix="ferry-table-") as table:
        table.write(_TABLE)
        table.flush()
        options = [f"--datadir={data}", "--skip-test-db", f"--extra-file={table.name}"]
        _output_of("mariadb-install-db", "--no-defaults", "--skip-name-resolve", *options)


def provide_data(folder: Path, site: Path) -> None:
    """Installing takes seconds, so it is done once, and each server gets a copy."""
    original = site / "mariadb"
    if not original.exists():
        _install(original)
    data = shutil.copytree(original, folder / "data")
    if os.geteuid() == 0:
        for path in (data, *data.rglob("*")):
            shutil.chown(path, "mysql")
