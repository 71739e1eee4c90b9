"""A unit of the guest's systemd, in the shape of the benchmark's Server, so that loads fit it."""

import socket
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BenchError
from bench.tools import output_of


def reload_units() -> None:
    output_of("systemctl", "daemon-reload")


@dataclass(frozen=True)
class Service:
    name: str
    port: int

    @property
    def drop_ins(self) -> Path:
        return Path(f"/etc/systemd/system/{self.name}.service.d")

    @property
    def pid(self) -> int:
        return int(self.properties()["MainPID"])

    def control(self, verb: str) -> None:
        try:
            output_of("systemctl", verb, self.name)
        except BenchError as error:
            raise self.failure(str(error)) from None

    def properties(self) -> dict[str, str]:
        lines = output_of("systemctl", "show", "--all", self.name).splitlines()
        return dict(line.split("=", 1) for line in lines)

    def own_pids(self) -> list[int]:
        members = Path(f"/sys/fs/cgroup/system.slice/{self.name}.service/cgroup.procs")
        return [int(pid) for pid in members.read_text().split()] if members.exists() else []

    def workers(self) -> set[int]:
        return set(self.own_pids()) - {self.pid}

    def output(self) -> str:
        """What its processes have written since it was last started."""
        output_of("journalctl", "--sync")
        invocation = self.properties()["InvocationID"]
        return output_of("journalctl", "--output=cat", f"_SYSTEMD_INVOCATION_ID={invocation}")

    def failure(self, complaint: str) -> BenchError:
        journal = output_of("journalctl", "--lines=30", "--unit", self.name)
        return BenchError(f"{complaint.strip()}\n{journal}")

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=30)
