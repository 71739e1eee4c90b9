"""Debian's kernel, and an initial file system that takes it to the host's files."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.tools import output_of
from tests.guest import debs

BOOT_MODULES = (
    "virtio_pci",
    "virtio_blk",
    "9pnet_virtio",
    "9p",
    "overlay",
    "crc32c_generic",
    "ext4",
)


@dataclass(frozen=True)
class Kernel:
    root: Path  # the unpacked package
    release: str

    @property
    def image(self) -> Path:
        return self.root / f"boot/vmlinuz-{self.release}"

    @property
    def modules(self) -> Path:
        return self.root / "lib/modules"


def fetch() -> Kernel:
    package = debs.first_dependency("linux-image-amd64")
    kernel = Kernel(debs.FOLDER / package, package.removeprefix("linux-image-"))
    if not (kernel.modules / kernel.release / "modules.dep").exists():
        debs.download(package)
        output_of("dpkg-deb", "--extract", debs.newest(package), str(kernel.root))
        output_of("/sbin/depmod", "--basedir", str(kernel.root), kernel.release)
    return kernel


def write_initial_files(kernel: Kernel, archive: Path) -> None:
    tree = archive.with_suffix(".tree")
    (tree / "modules").mkdir(parents=True)
    shutil.copy("/bin/busybox", tree)
    shutil.copy(Path(__file__).with_name("init"), tree)
    modprobe = ["/sbin/modprobe", "--dirname", str(kernel.root), "--set-version", kernel.release]
    steps = output_of(*modprobe, "--show-depends", "--all", *BOOT_MODULES).splitlines()
    in_order = dict.fromkeys(step.split()[1] for step in steps if step.startswith("insmod"))
    for place, module in enumerate(in_order):
        shutil.copy(module, tree / f"modules/{place:02}.ko")
    names = "\n".join(str(path.relative_to(tree)) for path in tree.rglob("*"))
    cpio = ["cpio", "--quiet", "--create", "--format=newc", f"--file={archive}"]
    subprocess.run(cpio, cwd=tree, input=names, text=True, check=True)
