"""What takes too long, or too many packages, for `make test`. `make test-release` runs it."""

import re
import shutil
from pathlib import Path

import pytest
from install_support import ROOT, Installed, assert_speeds_nginx_up, output_of


@pytest.mark.timeout(1800)
def test_clone_builds_without_llvm_and_speeds_nginx_up(system, site, open_folder):
    clone, stage = open_folder / "clone", open_folder / "stage"
    output_of("git", "clone", f"file://{ROOT}", clone)
    system.hide(*Path("/usr/lib").glob("llvm-*"), *Path("/usr/include").glob("llvm-*"))
    make = ["env", "-u", "BUILD", "-u", "MAKEFLAGS", "-u", "CMAKE_FLAGS", "sh", "-c"]
    built = system.run(*make, f"make install DESTDIR={stage} PREFIX=/opt/ferry 2>&1", cwd=clone)
    assert "built without the plugin" in " ".join(built.split())

    dockerfile = (clone / "packaging/container/Dockerfile").read_text()
    system.run(*make, re.search(r"(?m)^RUN (.*make package)", dockerfile)[1], cwd=clone)
    [package] = clone.glob("build/packages/*.deb")
    package = shutil.copy(package, open_folder)
    shutil.rmtree(clone)

    prefix = stage / "opt/ferry"
    installed = Installed(prefix / "bin/ferry", system.enter)
    assert_speeds_nginx_up(installed, site, prefix / "lib/libferry-preload.so")
    assert_speeds_nginx_up(system.install(package), site, "/usr/lib/libferry-preload.so")


@pytest.mark.timeout(600)
def test_lintian_has_no_error_and_no_warning(packages):
    output_of("lintian", "--allow-root", "--fail-on=error,warning", *packages.values())
