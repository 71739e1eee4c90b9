"""Runs a command as root in a QEMU guest, which has no network and only reads the host's files."""

import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.errors import BenchError
from bench.paths import BUILD
from bench.tools import output_of
from tests.guest import debs, kernel

CONSOLE_LOG = debs.FOLDER / "console.log"
KVM_TRIAL_SECONDS = 10
# Under SMAP, QEMU 7.2 wrongly faults on an iretq in user mode. The others are slow to emulate.
CPU = "max,smap=off,la57=off,erms=off"
KERNEL_OPTIONS = "console=ttyS0 quiet oops=panic panic=-1 mitigations=off init_on_alloc=0"


def _write_job(job: Path, command: Sequence[str], modules: Path) -> None:
    job.mkdir()
    shutil.copy(Path(__file__).with_name("job.service"), job)
    (job / "modules").write_text(str(modules))
    (job / "folders").write_text(f"{Path.cwd()}\n{BUILD}\n")
    (job / "command").write_text(
        f"uname -sr; cd {shlex.quote(str(Path.cwd()))} && {shlex.join(command)}\n"
        "echo $? >/run/job/status\n"
    )


def _qemu(linux: kernel.Kernel, accelerator: str) -> list[str]:
    return [
        *("qemu-system-x86_64", "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot"),
        *("-accel", accelerator, "-cpu", CPU, "-smp", "2", "-m", "4G"),
        *("-kernel", str(linux.image), "-append", KERNEL_OPTIONS),
    ]


def _kvm_works(linux: kernel.Kernel) -> bool:
    """Some nested hosts open /dev/kvm and then run nothing. Without a root, a boot ends at once."""
    try:
        trial = subprocess.run(_qemu(linux, "kvm"), capture_output=True, timeout=KVM_TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return False
    return trial.returncode == 0


def run(command: Sequence[str]) -> int:
    """Gives the command's status. Its output is this process's."""
    linux = kernel.fetch()
    accelerator = "kvm" if _kvm_works(linux) else "tcg"
    print(f"Booting {linux.release} with {accelerator}; the console is {CONSOLE_LOG}", flush=True)
    with tempfile.TemporaryDirectory(dir=debs.FOLDER) as name:
        folder = Path(name)
        kernel.write_initial_files(linux, folder / "initrd")
        _write_job(folder / "job", command, linux.modules)
        output_of("/sbin/mkfs.ext4", "-q", str(folder / "scratch"), "8G")
        share = "local,security_model=none,multidevs=remap"
        qemu = [
            *_qemu(linux, accelerator),
            *("-initrd", str(folder / "initrd")),
            *("-serial", f"file:{CONSOLE_LOG}", "-serial", "stdio"),
            *("-virtfs", f"{share},mount_tag=host,path=/,readonly=on"),
            *("-virtfs", f"{share},mount_tag=job,path={folder / 'job'}"),
            *("-drive", f"file={folder / 'scratch'},format=raw,if=virtio,cache=unsafe"),
        ]
        subprocess.run(qemu, stdin=subprocess.DEVNULL, check=True)
        if not (folder / "job/status").exists():
            raise BenchError(f"the guest ended before its command did; see {CONSOLE_LOG}")
        return int((folder / "job/status").read_text())
