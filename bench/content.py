"""The site that the web servers serve. It is the same in every run."""

import contextlib
import hashlib
import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.paths import CONFIGS


def mixed_files(count: int) -> list[str]:
    return [f"mixed/{rank % 30}/{rank}.html" for rank in range(count)]


SMALL_PAGE = "small.html"
MEDIUM_PAGE = "20k.html"
LARGE_FILE = "10m.bin"
MIXED_FILES = mixed_files(1500)
CERTIFICATE = "certificate.pem"

ZONE_HOSTS = 10_000

PHP_PAGE = "page.php"
PHP_PAGE_OUTPUT = "".join(
    f"<li>{hashlib.md5(b'row %d' % row).hexdigest()}</li>\n" for row in range(50)
).encode()


def _file_sizes(generator: random.Random, mixed_count: int) -> dict[str, int]:
    # The small page is as long as nginx's welcome page. Mixed sizes have a median of 4 KiB.
    sizes = {SMALL_PAGE: 615, MEDIUM_PAGE: 20 << 10, LARGE_FILE: 10_000_000}
    for name in mixed_files(mixed_count):
        sizes[name] = min(max(int(4096 * generator.lognormvariate(0, 1.2)), 100), 256 << 10)
    return sizes


def _write_certificate(path: Path) -> None:
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc", "-subj", "/CN=localhost"]
    path.write_bytes(
        subprocess.run([*request, "-keyout", "-"], check=True, capture_output=True).stdout
    )


@contextlib.contextmanager
def temporary_site(mixed_count: int = len(MIXED_FILES)) -> Iterator[Path]:
    """Random bytes make sure that a misplaced piece of a file never looks right."""
    generator = random.Random(1)
    with tempfile.TemporaryDirectory(prefix="ferry-site-") as folder:
        site = Path(folder)
        for name, size in _file_sizes(generator, mixed_count).items():
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            (site / name).write_bytes(generator.randbytes(size))
        shutil.copy(CONFIGS / PHP_PAGE, site)
        _write_certificate(site / CERTIFICATE)
        for path in (site, *site.rglob("*")):  # Workers drop their privileges.
            path.chmod(0o755 if path.is_dir() else 0o644)
        yield site
