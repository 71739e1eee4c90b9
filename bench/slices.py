"""What every load generator does: it loads a server for a slice of time, and then rests."""

from dataclasses import dataclass
from typing import Protocol

from bench.server import Server


@dataclass(frozen=True)
class Slice:
    requests: int
    seconds: float
    mean_us: float
    p99_us: float | None = None
    lost: int = 0
    """Replies that were cut or refused."""


class Load(Protocol):
    @property
    def server(self) -> Server: ...

    def run(self, seconds: float) -> Slice:
        """Asks as much as the server takes, and returns when all of it is answered."""
