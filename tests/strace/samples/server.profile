{"format": "ferry-profile", "version": 1, "source": "ferry", "command": ["server", "a b"],
 "seconds": 2.5, "timed": true, "ending": "exited with status 0", "lost_calls": 0,
 "gaps": [{"program": "/bin/busybox", "reason": "it is static"}],
 "sites": [{"module": "/usr/sbin/server", "address": 4660,
            "frames": [{"function": "answer", "file": "server.c", "line": 12, "column": 5}]}],
 "nodes": [{"call": "read", "site": 0, "kind": "connection", "detail": "none"},
           {"call": "setsockopt", "site": null, "kind": "connection", "detail": "cork"},
           {"call": "write", "site": 0, "kind": "connection", "detail": "none"}],
 "threads": [{"program": "/usr/sbin/server", "pid": 100, "tid": 100, "count": 1, "edges": [
   {"from": null, "to": 0, "calls": 1, "ns": 900},
   {"from": 0, "to": 1, "calls": 1000, "ns": 400000, "saved": 1000, "same_descriptor": 1000},
   {"from": 1, "to": 2, "calls": 1000, "ns": 900000, "bytes": 8000},
   {"from": 2, "to": 0, "calls": 999, "ns": 7000000, "waits": 5, "wait_ns": 6000000,
    "borrows": 3, "errors": {"EAGAIN": 4}}]}]}
