"""`cmake --install`, to a prefix that is then moved, and to /usr/local."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest
from install_support import (
    EXAMPLE,
    Installed,
    assert_speeds_nginx_up,
    folders_added,
    install_build,
    output_of,
)


@pytest.fixture
def prefix(open_folder):
    install_build(open_folder / "first")
    return (open_folder / "first").rename(open_folder / "moved")


@pytest.fixture
def link(prefix, tmp_path):
    (tmp_path / "ferry").symlink_to(prefix / "bin/ferry")
    return tmp_path / "ferry"


def test_moved_tree_speeds_nginx_up_through_a_link(prefix, link, site):
    assert_speeds_nginx_up(Installed(link), site, prefix / "lib/libferry-preload.so")


def test_moved_tree_compiles_and_profiles(prefix, link, tmp_path):
    added = folders_added(output_of, link, tmp_path)
    assert added == [f"-I{prefix}/include", f"-L{prefix}/lib", f"-rpath={prefix}/lib"]
    output_of(link, "profile", "./batch", "settings", "size", "12", cwd=tmp_path)
    assert '"put"' in (tmp_path / "ferry.profile").read_text()
    assert f"{prefix}/lib/libferry.so.0" in output_of("ldd", prefix / "lib/libferry-esca.so")


def test_outside_cmake_project_links_the_api(prefix, tmp_path):
    shutil.copytree(Path(__file__).parent / "consumer", tmp_path, dirs_exist_ok=True)
    shutil.copy(EXAMPLE, tmp_path)
    output_of("cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", ".", cwd=tmp_path)
    output_of("ninja", cwd=tmp_path)
    assert (tmp_path / "settings").read_text() == "size=12\n"
    assert f"{prefix}/lib/libferry.so.0" in output_of("ldd", tmp_path / "batch")


def test_pkg_config_is_enough_for_gcc(prefix, tmp_path):
    variables = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "LD_LIBRARY_PATH": f"{prefix}/lib"}
    run = partial(output_of, env=os.environ | variables, cwd=tmp_path)
    run("gcc", EXAMPLE, *run("pkg-config", "--cflags", "--libs", "ferry").split())
    run("./a.out", "settings", "size", "12")
    assert (tmp_path / "settings").read_text() == "size=12\n"


def test_installing_again_never_writes_to_the_library_in_place(prefix):
    library = prefix / "lib/libferry-preload.so"
    trace = prefix / "trace"
    os.utime(library, (0, 0))
    install_build(prefix, partial(output_of, "strace", "-o", trace, "-P", library, "-e", "%file"))
    assert library.stat().st_mtime > 0
    assert not any(word in trace.read_text() for word in ("O_WRONLY", "O_RDWR", "unlink"))


def test_usr_local_needs_an_rpath_only_until_ldconfig_has_run(system, tmp_path):
    install_build("/usr/local", system.run)
    added = partial(folders_added, system.run, "/usr/local/bin/ferry", tmp_path)
    assert added() == ["-L/usr/local/lib", "-rpath=/usr/local/lib"]
    system.run("/sbin/ldconfig")
    assert added() == ["-L/usr/local/lib"]
