"""`ferry cc --cluster` with the usual options and build systems, on the sources in project/."""

import shutil
from pathlib import Path

import pytest
from build_support import HERE, merged_files, succeed

SOURCE = bytes(range(251)) * 2000
WITHIN_FILES = {"near", "copy"}
ACROSS_FILES = {"near", "copy", "far"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path("source").write_bytes(SOURCE)


@pytest.fixture
def cc(ferry):
    """Compiles, which must succeed without a word."""

    def run(words, language="cc"):
        options = ["--cluster", "-O2", "-Wall", "-Wextra", "-Werror", *words.split()]
        assert succeed(ferry.command, language, *options).stderr == ""

    return run


@pytest.fixture
def compilers(ferry):
    return {"CC": f"{ferry.command} cc --cluster", "CXX": f"{ferry.command} c++ --cluster"}


def clustered(program="./a.out"):
    files = merged_files(program)
    assert Path("near").read_text() == Path("far").read_text() == "headbody\n" * 200
    assert Path("copy").read_bytes() == SOURCE
    return files


@pytest.mark.parametrize(
    "options",
    [
        "-O1",
        "-O3 -D_FORTIFY_SOURCE=3",
        "-Os",
        "-g -D_FORTIFY_SOURCE=2 -fstack-protector-strong",
        "-static",
        "-static-pie",
        "-fno-pie -no-pie",
    ],
)
def test_options(cc, options):
    cc(f"{options} main.c put.c")
    assert clustered() == WITHIN_FILES


def test_nothing_changes_without_optimisation(cc):
    cc("-O0 main.c put.c")
    assert clustered() == set()


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
@pytest.mark.parametrize(
    ("linking", "expected"),
    [("", WITHIN_FILES), ("-fuse-ld=lld", ACROSS_FILES), ("-fuse-ld=lld -static", ACROSS_FILES)],
    ids=["default", "lld", "static"],
)
def test_link_time_optimisation(cc, lto, linking, expected):
    cc(f"{lto} -g -c put.c")
    cc(f"{lto} -g {linking} main.cpp put.o", language="c++")
    assert clustered() == expected


@pytest.mark.parametrize("options", ["", "-flto -fuse-ld=lld"])
def test_shared_library_is_complete_and_exports_nothing_of_ferry(cc, options):
    cc(f"{options} -shared -fPIC -Wl,-z,defs put.c -o libput.so")
    assert "ferry" not in succeed("nm", "-D", "libput.so").stdout
    cc("main.c ./libput.so")
    assert clustered() == WITHIN_FILES
    assert "libferry" not in succeed("ldd", "a.out").stdout


def test_link_needs_no_cluster_option(ferry, cc):
    cc("-c main.c put.c")
    cc("-r main.o put.o -o both.o")
    succeed(ferry.command, "cc", "both.o")
    assert clustered() == WITHIN_FILES


def test_options_in_response_files_count(cc):
    Path("inner").write_text('"-fuse-ld=lld"\r\n-static\r\n')
    Path("outer").write_text("-flto @inner main.c put.c\n")
    cc("@outer")
    assert clustered() == ACROSS_FILES


def test_plain_clang_loads_the_plugin(ferry):
    plugin = f"-fpass-plugin={ferry.root}/lib/libferry-plugin.so"
    succeed("clang-19", "-O2", plugin, "main.c", "put.c", ferry.root / "lib/libferry-compiled.a")
    assert clustered() == WITHIN_FILES


def test_make(compilers):
    succeed("make", "CFLAGS=-O2", "CXXFLAGS=-O2", **compilers)
    assert clustered("./in-c") == clustered("./in-cxx") == WITHIN_FILES


def test_cmake(compilers):
    succeed("cmake", "-GNinja", "-B", "out", "-DCMAKE_BUILD_TYPE=Release", **compilers)
    succeed("ninja", "-C", "out")
    assert clustered("out/in-c") == clustered("out/in-cxx") == WITHIN_FILES


def test_autoconf(compilers):
    succeed("autoconf")
    succeed("./configure", **compilers)
    succeed("make")
    assert clustered("./in-c") == clustered("./in-cxx") == WITHIN_FILES
