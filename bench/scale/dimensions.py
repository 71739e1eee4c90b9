"""The table of what is made ten times larger."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from bench.content import MIXED_FILES, SMALL_PAGE, mixed_files
from bench.traffic import files
from bench.workloads import BY_NAME, Workload

FACTOR = 10


@dataclass(frozen=True)
class Dimension:
    name: str
    usual: int
    workload_at: Callable[[int], Workload]

    @property
    def sizes(self) -> tuple[int, int]:
        return self.usual, FACTOR * self.usual


def _with_idle(count: int) -> Workload:
    return replace(BY_NAME["nginx-idle"], traffic=files(SMALL_PAGE, idle=count))


def _with_files(count: int) -> Workload:
    return replace(BY_NAME["nginx-zipf"], traffic=files(*mixed_files(count)))


FILES = Dimension("nginx-files", len(MIXED_FILES), _with_files)

DIMENSIONS = [
    Dimension("nginx-connections", 50, BY_NAME["nginx-small"].with_connections),
    Dimension("nginx-idle-connections", 1000, _with_idle),
    Dimension("redis-connections", 50, BY_NAME["redis-get"].with_connections),
    FILES,
    Dimension("apache-threads", 256, BY_NAME["apache-worker"].with_connections),
    Dimension("echo-threads", 256, BY_NAME["echo-threads"].with_connections),
]
