"""A call's site is in the program, not in the library that made the call for it."""

import shutil
import subprocess

import pytest
from profile_support import HERE

BUILDS = {
    "gcc": "gcc -g -O2",
    "unoptimised": "gcc -g -O0",
    "frame_pointer": "gcc -g -O2 -fno-omit-frame-pointer",
    "fortified": "gcc -g -O2 -D_FORTIFY_SOURCE=2",
    "fixed_address": "gcc -g -O2 -fno-pie -no-pie",
    "clang": "clang-19 -g -O2",
    "clang_dwarf_4": "clang-19 -gdwarf-4 -O2",
}

# The calls, the comment on their line, and the function.
SITES = [
    ("write", "plainly", "plainly"),
    ("write", "through_stdio", "through_stdio"),
    ("getpgid", "by_number", "by_number"),
    ("read", "fortified", "fortified"),
    ("getsid", "inlined", "inlined"),
    ("write", "with_alloca", "with_alloca"),
    ("vfork", "with_vfork", "with_vfork"),
    ("execve", "vforked", "with_vfork"),
    ("wait4", "after_vfork", "with_vfork"),
    ("clone3", "with_spawn", "with_spawn"),
]


def build(compiler, source, target):
    subprocess.run([*compiler.split(), "-o", target, source], cwd=HERE, check=True)
    return target


def place(source, comment, function):
    lines = (HERE / source).read_text().splitlines()
    [number] = [at for at, line in enumerate(lines, 1) if line.endswith(f"/* {comment} */")]
    return function, str(HERE / source), number


def places(profile, edge):
    """Without the functions that the system's headers have inlined."""
    frames = profile.site(edge)["frames"]
    own = [frame for frame in frames if not frame["file"].startswith("/usr/include/")]
    return tuple((frame["function"], frame["file"], frame["line"]) for frame in own)


def calls_by_place(profile, call):
    return profile.tally(lambda edge: next(iter(places(profile, edge)), None), call)


@pytest.mark.parametrize("way", BUILDS)
def test_function_file_and_line(profiler, tmp_path, way):
    program = build(BUILDS[way], "sites.c", tmp_path / "sites")
    assert (b"__read_chk" in program.read_bytes()) == (way == "fortified")
    profile = profiler.record(program)
    for call, *where in SITES:
        assert calls_by_place(profile, call)[place("sites.c", *where)] == 3, where
    assert {places(profile, edge)[1:] for edge in profile.edges("getsid")} == {
        (place("sites.c", "around_inlined", "around_inlined"),)
    }


@pytest.mark.parametrize("compiler", ["g++", "clang++-19"])
def test_iostreams(profiler, tmp_path, compiler):
    profile = profiler.record(build(f"{compiler} -g -O1", "streams.cpp", tmp_path / "streams"))
    greet = place("streams.cpp", "greet", "shop::greet(std::ostream&)")
    assert calls_by_place(profile, "write") == {greet: 2}


def test_a_library_in_the_place_of_another(profiler, tmp_path):
    first = build("gcc -g -O2 -shared -fPIC", "plugin.c", tmp_path / "first.so")
    second = shutil.copy(first, tmp_path / "other.so")
    host = build("gcc", "plugin_host.c", tmp_path / "host")
    addresses = profiler.run(host, first, second, second, "./other.so").stdout.split()
    assert len(addresses) == 4
    assert addresses[0] == addresses[1]
    profile = profiler.profile()
    modules = profile.tally(lambda edge: tmp_path / profile.site(edge)["module"], "getsid")
    assert modules == {first: 2, second: 6}
    assert calls_by_place(profile, "getsid") == {place("plugin.c", "enter", "enter"): 8}


def test_symbols_without_debug_information(profiler, tmp_path):
    profile = profiler.record(build("gcc -O2", "sites.c", tmp_path / "sites"))
    assert calls_by_place(profile, "getpgid") == {("by_number", "", 0): 3}


def test_a_stripped_program_has_addresses_that_addr2line_takes(profiler, tmp_path):
    whole = build(BUILDS["gcc"], "sites.c", tmp_path / "whole")
    subprocess.run(["strip", "-o", tmp_path / "stripped", whole], check=True)
    profile = profiler.record(tmp_path / "stripped")
    [site] = [profile.site(edge) for edge in profile.edges("getpgid")]
    assert (site["module"], site["frames"]) == (str(tmp_path / "stripped"), [])
    found = subprocess.check_output(["addr2line", "-e", whole, hex(site["address"] - 1)], text=True)
    _, file, line = place("sites.c", "by_number", "by_number")
    assert found.split()[0] == f"{file}:{line}"


@pytest.mark.parametrize("change", ["mv other sites", "cp other sites", "rm sites; mkfifo sites"])
def test_a_replaced_program_gets_no_names(profiler, tmp_path, change):
    program = build(BUILDS["gcc"], "sites.c", tmp_path / "sites")
    build(BUILDS["unoptimised"], "sites.c", tmp_path / "other")
    profile = profiler.record("sh", "-ec", f"./sites; {change}")
    [site] = [profile.site(edge) for edge in profile.edges("getpgid")]
    assert (site["module"], site["frames"]) == (str(program), [])
