"""How to start each server.

In commands, settings and the files of configs/, `@name@` stands for a setting, or for one of
folder, site, certificate, port, address and upstream.
"""

import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from bench.content import SMALL_PAGE
from bench.paths import PROGRAMS

ACCESS_LOG = "@folder@/access.log"


@dataclass(frozen=True)
class Recipe:
    command: tuple[str, ...]
    configs: tuple[str, ...] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    upstream: "Recipe | None" = None
    on_unix_socket: bool = False
    is_scenery: bool = False
    """An upstream that only gives the server something to talk to: native, and not measured."""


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
    }
    command = ("/usr/sbin/nginx", "-e", "stderr", "-p", "@folder@", "-c", "@folder@/nginx.conf")
    return Recipe(command, ("nginx.conf", site_config), settings | changes, upstream)


def nginx_with_php(max_requests: int = 0, on_unix_socket: bool = True) -> Recipe:
    php_fpm = Recipe(
        ("/usr/sbin/php-fpm8.2", "--fpm-config", "@folder@/php-fpm.conf"),
        ("php-fpm.conf",),
        {"max_requests": str(max_requests)},
        on_unix_socket=on_unix_socket,
    )
    return nginx("php", php_fpm)


_ORIGIN = replace(nginx(sendfile="off", open_file_cache="max=2000"), is_scenery=True)
_PORT_AND_PAGE = ("@port@", f"@site@/{SMALL_PAGE}")

NGINX_PROXY = nginx("proxy", _ORIGIN)
HAPROXY = Recipe(
    ("/usr/sbin/haproxy", "-f", "@folder@/haproxy.cfg"),
    ("haproxy.cfg",),
    {"drop_privileges": "user haproxy" if os.geteuid() == 0 else ""},
    _ORIGIN,
)
LIGHTTPD = Recipe(("/usr/sbin/lighttpd", "-D", "-f", "@folder@/lighttpd.conf"), ("lighttpd.conf",))
REDIS = Recipe(("redis-server", "@folder@/redis.conf"), ("redis.conf",))
MEMCACHED = Recipe(("memcached", "-m", "64", "-u", "memcache", "-l", "127.0.0.1", "-p", "@port@"))
NODE = Recipe(("node", str(PROGRAMS / "node_server.js"), *_PORT_AND_PAGE))
ASYNCIO = Recipe((sys.executable, str(PROGRAMS / "asyncio_server.py"), *_PORT_AND_PAGE))
