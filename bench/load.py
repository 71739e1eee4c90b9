"""Puts a server under the load generator that its traffic needs."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from bench import dnsperf, scripted_load, sysbench
from bench.server import Server
from bench.slices import Load
from bench.traffic import AnyTraffic, Oltp, Queries


def loading(
    server: Server, traffic: AnyTraffic, site: Path, prefix: Sequence[str] = ()
) -> AbstractContextManager[Load]:
    if isinstance(traffic, Oltp):
        return sysbench.loading(server, traffic, prefix)
    if isinstance(traffic, Queries):
        return dnsperf.loading(server, traffic, prefix)
    return scripted_load.loading(server, traffic, site, prefix)
