"""What a result says about the machine it comes from."""

import os
import platform
import re
from pathlib import Path
from typing import Any


def describe_host() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    meltdown = Path("/sys/devices/system/cpu/vulnerabilities/meltdown")
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": os.cpu_count(),
        "kernel": platform.release(),
        "page_table_isolation": meltdown.exists() and "PTI" in meltdown.read_text(),
    }


def host_line() -> str:
    host = describe_host()
    isolation = "with" if host["page_table_isolation"] else "without"
    machine = "{processor}, {cores} cores, Linux {kernel}".format_map(host)
    return f"{machine}, {isolation} page-table isolation"
