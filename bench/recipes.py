"""How to start each server.

In commands, settings and the files of configs/, `@name@` stands for a setting, or for one of
folder, site, certificate, port, address and upstream.
"""

import math
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.content import SMALL_PAGE, ZONE_HOSTS
from bench.database import provide_data
from bench.paths import ECHO_SERVER, PROGRAMS, RUNTIME_SERVERS

ACCESS_LOG = "@folder@/access.log"
_SPARE_CONNECTIONS = 8


@dataclass(frozen=True)
class Recipe:
    command: tuple[str, ...]
    configs: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    upstream: "Recipe | None" = None
    on_unix_socket: bool = False
    is_scenery: bool = False
    """An upstream that only gives the server something to talk to: native, and not measured."""
    ready_output: str = ""
    """What a server prints once it is ready, if it listens earlier."""
    provide: Callable[[Path, Path], None] | None = None
    """Given the server's folder and the site, it adds the files that configs/ does not have."""
    limits: Callable[[int], Mapping[str, int]] = lambda _: {}
    """The settings that make room for so many connections."""

    def with_room_for(self, connections: int) -> "Recipe":
        limits = {name: str(limit) for name, limit in self.limits(connections).items()}
        upstream = self.upstream and self.upstream.with_room_for(connections)
        return replace(self, settings={**self.settings, **limits}, upstream=upstream)


def nginx(site: str = "static", upstream: Recipe | None = None, **changes: str) -> Recipe:
    site_config = f"nginx-{site}.conf"
    settings = {
        "workers": "1",
        "daemon": "off",
        "connections": "768",
        "sendfile": "on",
        "tcp_nopush": "on",
        "open_file_cache": "off",
        "access_log": "off",
        "site_config": site_config,
    } | changes
    command = ("/usr/sbin/nginx", "-e", "stderr", "-p", "@folder@", "-c", "@folder@/nginx.conf")
    return Recipe(
        command,
        ("nginx.conf", site_config),
        settings,
        upstream,
        limits=lambda count: {"connections": int(settings["connections"]) + 3 * count},
    )


def nginx_with_php(max_requests: int = 0, on_unix_socket: bool = True) -> Recipe:
    php_fpm = Recipe(
        ("/usr/sbin/php-fpm8.2", "--fpm-config", "@folder@/php-fpm.conf"),
        ("php-fpm.conf",),
        {"max_requests": str(max_requests)},
        on_unix_socket=on_unix_socket,
    )
    return nginx("php", php_fpm)


def apache(
    mpm: str,
    threads_per_child: int | None = 25,
    access_log: bool = False,
    requests_per_connection: int = 0,
) -> Recipe:
    """With None, one child has all the threads."""

    def limits(connections: int) -> dict[str, int]:
        wanted = connections + _SPARE_CONNECTIONS
        per_child = threads_per_child or wanted
        children = math.ceil(wanted / per_child)
        return {
            "threads_per_child": per_child,
            "children": children,
            "threads": children * per_child,
            "most_children": 4 * children,  # Old ones linger after a graceful restart.
        }

    return Recipe(
        ("/usr/sbin/apache2", "-D", "FOREGROUND", "-f", "@folder@/apache.conf"),
        ("apache.conf",),
        {
            "mpm": mpm,
            "custom_log": f"CustomLog {ACCESS_LOG} combined" if access_log else "",
            "requests_per_connection": str(requests_per_connection),
        },
        limits=limits,
    )


def mariadb(
    thread_handling: str = "one-thread-per-connection", buffer_pool: str = "128M"
) -> Recipe:
    return Recipe(
        ("/usr/sbin/mariadbd", "--defaults-file=@folder@/mariadb.cnf"),
        ("mariadb.cnf", "mariadb-start.sql"),
        {"thread_handling": thread_handling, "buffer_pool": buffer_pool},
        provide=provide_data,
        limits=lambda connections: {"max_connections": max(151, connections + _SPARE_CONNECTIONS)},
    )


def page_server(*command: str) -> Recipe:
    """One that takes a port and a file, and answers every request with that."""
    return Recipe((*command, "@port@", f"@site@/{SMALL_PAGE}"))


_ORIGIN = replace(nginx(sendfile="off", open_file_cache="max=2000"), is_scenery=True)
_AS_BIND = ("-u", "bind") if os.geteuid() == 0 else ()

NGINX_PROXY = nginx("proxy", _ORIGIN)
HAPROXY = Recipe(
    ("/usr/sbin/haproxy", "-f", "@folder@/haproxy.cfg"),
    ("haproxy.cfg",),
    {"drop_privileges": "user haproxy" if os.geteuid() == 0 else ""},
    _ORIGIN,
)
LIGHTTPD = Recipe(("/usr/sbin/lighttpd", "-D", "-f", "@folder@/lighttpd.conf"), ("lighttpd.conf",))
REDIS = Recipe(("redis-server", "@folder@/redis.conf"), ("redis.conf",))
MEMCACHED = Recipe(
    ("memcached", "-m", "64", "-u", "memcache", "-l", "127.0.0.1", "-p", "@port@", "-c", "@most@"),
    settings={"most": "1024"},
    limits=lambda count: {"most": 1024 + count},
)
NODE = page_server("node", str(PROGRAMS / "node_server.js"))
ASYNCIO = page_server(sys.executable, str(PROGRAMS / "asyncio_server.py"))
JAVA = page_server("java", "-cp", str(RUNTIME_SERVERS / "java-server.jar"), "PageServer")
GO = page_server(str(RUNTIME_SERVERS / "go-server"))
CGO = page_server(str(RUNTIME_SERVERS / "cgo-server"))
RUST = page_server(str(RUNTIME_SERVERS / "rust-server"))
STATIC_ECHO = Recipe((str(RUNTIME_SERVERS / "static-echo-server"), "@port@"))
ECHO = Recipe((str(ECHO_SERVER), "@port@"))
BIND = Recipe(
    ("/usr/sbin/named", "-4", "-g", "-c", "@folder@/named.conf", *_AS_BIND),
    ("named.conf", "bench.zone"),
    {"hosts": str(ZONE_HOSTS)},
    ready_output=" running\n",
)
