"""The table of workloads."""

from dataclasses import dataclass, replace

from bench import recipes
from bench.content import LARGE_FILE, MEDIUM_PAGE, MIXED_FILES, SMALL_PAGE
from bench.recipes import ACCESS_LOG, Recipe, apache, mariadb, nginx
from bench.traffic import (
    POINT_SELECT,
    READ_ONLY_OLTP,
    READ_WRITE_OLTP,
    AnyTraffic,
    echoes,
    files,
    host_queries,
    memcached_get,
    php_page,
    redis_get,
    redis_set,
)


@dataclass(frozen=True)
class Workload:
    name: str
    description: str
    recipe: Recipe
    traffic: AnyTraffic
    native_recipe: Recipe | None = None
    """What runs without Ferry, if that is not the same."""
    is_threaded: bool = False
    """Whether Ferry runs it with --threads."""
    patched_recipe: Recipe | None = None
    """A build that uses the C API, for a side of its own under Ferry."""

    def with_connections(self, count: int) -> "Workload":
        return replace(
            self,
            recipe=self.recipe.with_room_for(count),
            native_recipe=self.native_recipe and self.native_recipe.with_room_for(count),
            traffic=replace(self.traffic, connections=count),
        )


def _threaded(
    name: str,
    description: str,
    recipe: Recipe,
    traffic: AnyTraffic,
    native_recipe: Recipe | None = None,
    connections: int = 256,
) -> Workload:
    workload = Workload(name, description, recipe, traffic, native_recipe, is_threaded=True)
    return workload.with_connections(connections)


_SMALL = files(SMALL_PAGE)
_MEDIUM = files(MEDIUM_PAGE)
_POOL = mariadb("pool-of-threads")

RUNTIME_WORKLOADS = [
    Workload("java", "Java's HttpServer, small page", recipes.JAVA, _SMALL),
    Workload("go", "Go, small page", recipes.GO, _SMALL),
    Workload("go-cgo", "Go with cgo, small page", recipes.CGO, _SMALL),
    Workload("static", "echo, statically linked", recipes.STATIC_ECHO, echoes()),
    Workload("rust", "Rust, a thread per connection, small page", recipes.RUST, _SMALL),
    _threaded("rust-threads", "Rust, small page, --threads", recipes.RUST, _SMALL),
]

WORKLOADS = [
    Workload("nginx-small", "nginx, small page, sendfile and tcp_nopush", nginx(), _SMALL),
    Workload(
        "nginx-small-log", "nginx, small page, access log", nginx(access_log=ACCESS_LOG), _SMALL
    ),
    Workload("nginx-20k", "nginx, 20 KiB, sendfile alone", nginx(tcp_nopush="off"), _MEDIUM),
    Workload(
        "nginx-20k-log",
        "nginx, 20 KiB, sendfile alone, access log",
        nginx(tcp_nopush="off", access_log=ACCESS_LOG),
        _MEDIUM,
    ),
    Workload(
        "nginx-zipf",
        "nginx, 1,500 files by Zipf's law, access log",
        nginx(access_log=ACCESS_LOG),
        files(*MIXED_FILES),
    ),
    Workload(
        "nginx-vs-tuned",
        "stock nginx under Ferry against hand-tuned nginx",
        nginx(),
        _SMALL,
        native_recipe=nginx(sendfile="off", open_file_cache="max=2000"),
    ),
    Workload(
        "nginx-close", "nginx, a connection per request", nginx(), files(SMALL_PAGE, close=True)
    ),
    Workload("nginx-single", "nginx, one connection", nginx(), files(SMALL_PAGE, connections=1)),
    Workload(
        "nginx-idle",
        "nginx, 10,000 connections of which 50 are busy",
        nginx(connections="12000"),
        files(SMALL_PAGE, idle=9950),
    ),
    Workload("nginx-10m", "nginx, 10 MB file", nginx(), files(LARGE_FILE, connections=8)),
    Workload("nginx-tls", "nginx, TLS, small page", nginx("tls"), files(SMALL_PAGE, tls=True)),
    Workload("nginx-proxy", "nginx as a reverse proxy", recipes.NGINX_PROXY, _SMALL),
    Workload("php-fpm", "nginx and PHP-FPM together", recipes.nginx_with_php(), php_page()),
    Workload("lighttpd-20k", "lighttpd, 20 KiB", recipes.LIGHTTPD, _MEDIUM),
    Workload("haproxy", "HAProxy in HTTP mode", recipes.HAPROXY, _SMALL),
    Workload("redis-get", "Redis GET", recipes.REDIS, redis_get()),
    Workload("redis-set", "Redis SET", recipes.REDIS, redis_set()),
    Workload("redis-get-pipelined", "Redis GET, 16 at a time", recipes.REDIS, redis_get(16)),
    Workload("redis-set-pipelined", "Redis SET, 16 at a time", recipes.REDIS, redis_set(16)),
    Workload("memcached", "memcached get", recipes.MEMCACHED, memcached_get()),
    Workload("node", "Node.js http server, small page", recipes.NODE, _SMALL),
    Workload("asyncio", "Python asyncio server, small page", recipes.ASYNCIO, _SMALL),
    *RUNTIME_WORKLOADS,
    _threaded("apache-worker", "Apache worker, one child", apache("worker", None), _SMALL),
    _threaded(
        "apache-worker-log",
        "Apache worker, one child, access log",
        apache("worker", None, access_log=True),
        _SMALL,
    ),
    _threaded("apache-worker-25", "Apache worker, 25 threads a child", apache("worker"), _SMALL),
    _threaded(
        "apache-worker-debian",
        "Apache worker, 25 threads a child, access log, 100 requests a connection",
        apache("worker", access_log=True, requests_per_connection=100),
        replace(_SMALL, retry=True),
    ),
    _threaded(
        "apache-worker-close",
        "Apache worker, one child, a connection per request",
        apache("worker", None),
        files(SMALL_PAGE, close=True),
    ),
    # A child whose threads are all busy closes idle connections.
    _threaded(
        "apache-event",
        "Apache event, 25 threads a child",
        apache("event"),
        replace(_SMALL, retry=True),
    ),
    _threaded("mariadb-point", "MariaDB, point select", mariadb(), POINT_SELECT),
    _threaded("mariadb-read", "MariaDB, read-only OLTP", mariadb(), READ_ONLY_OLTP),
    _threaded("mariadb-write", "MariaDB, read-write OLTP", mariadb(), READ_WRITE_OLTP),
    _threaded(
        "mariadb-point-pool", "point select, against MariaDB's pool", mariadb(), POINT_SELECT, _POOL
    ),
    _threaded(
        "mariadb-read-pool",
        "read-only OLTP, against MariaDB's pool",
        mariadb(),
        READ_ONLY_OLTP,
        _POOL,
    ),
    _threaded("bind", "BIND, an authoritative zone", recipes.BIND, host_queries()),
    _threaded("memcached-threads", "memcached get, --threads", recipes.MEMCACHED, memcached_get()),
    _threaded(
        "echo-threads", "echo, a thread per connection", recipes.ECHO, echoes(), connections=500
    ),
]
BY_NAME = {workload.name: workload for workload in WORKLOADS}
