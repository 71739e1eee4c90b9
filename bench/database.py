"""MariaDB's data: the table of sysbench's OLTP tests."""

import os
import shutil
import subprocess
import tempfile
import threading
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
_INSTALLING = threading.Lock()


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
    with _INSTALLING:
        if not original.exists():
            _install(original)
    data = shutil.copytree(original, folder / "data")
    if os.geteuid() == 0:
        for path in (data, *data.rglob("*")):
            shutil.chown(path, "mysql")


def _query(port: int, statement: str) -> str:
    options = ["--host=127.0.0.1", f"--port={port}", "--user=sbtest", "--skip-column-names"]
    return _output_of("mariadb", "--no-defaults", *options, "-e", statement, "sbtest").strip()


def check_table(port: int, transactions: int) -> None:
    """A read-write transaction puts back the row that it deletes, so every id must be there."""
    digest = "SELECT COUNT(*), SUM(CRC32(CONCAT(id, ' ', k))) FROM sbtest1 FORCE INDEX ({})"
    expected = {
        # EXTENDED warns of deleted index entries after this load, without Ferry too.
        "CHECK TABLE sbtest1": "sbtest.sbtest1\tcheck\tstatus\tOK",
        "SELECT COUNT(DISTINCT id), MIN(id), MAX(id) FROM sbtest1": f"{ROWS}\t1\t{ROWS}",
        digest.format("k_1"): _query(port, digest.format("PRIMARY")),
        "SHOW GLOBAL STATUS LIKE 'Com_commit'": f"Com_commit\t{transactions}",
    }
    for statement, answer in expected.items():
        if (found := _query(port, statement)) != answer:
            raise BenchError(f"{statement} gave {found!r}, not {answer!r}")
