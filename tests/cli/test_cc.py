"""`ferry cc` and `ferry c++`."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from cli_support import assert_refused, call

SOURCES = {
    "plain.c": "int main(void) { return 0; }\n",
    "api.c": "#include <ferry/batch.h>\nint main(void) { return ferry_batch_flush(); }\n",
    "api.cpp": "#include <ferry/batch.h>\n#include <iostream>\n"
    "int main() { std::cout << ferry_batch_flush(); }\n",
    "esca.c": "long esca_init(void);\nint main(void) { return (int)esca_init(); }\n",
    "header.h": "#include <ferry/async.h>\n",
    "bare.s": "nop\n",
    "arguments": "-c api.c\n",
}


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in SOURCES.items():
        Path(name).write_text(text)


@pytest.fixture
def cc(ferry):
    """Compiles, which must succeed without a word."""

    def run(*words, command=ferry.command, language="cc"):
        result = call(command, language, "-Werror", *words)
        assert (result.returncode, result.stderr) == (0, "")

    return run


def fake_clang(name, script):
    Path(name).write_text(f"#!/bin/sh\n{script}\n")
    Path(name).chmod(0o755)
    return str(Path(name).resolve())


def libraries(program):
    return call("ldd", program).stdout


@pytest.mark.parametrize("words", ["api.c", "-x c api.c", "-- api.c", "-Wl,--as-needed api.c"])
def test_program_finds_the_header_and_the_library(ferry, cc, words):
    cc(*words.split())
    assert f"{ferry.root}/lib/libferry.so" in libraries("a.out")
    assert call("./a.out").returncode == 0


def test_cxx_links_its_own_library_too(cc):
    cc("api.cpp", language="c++")
    assert call("./a.out").stdout == "0"


def test_program_without_the_api_does_not_need_the_library(cc):
    cc("plain.c")
    assert "libc.so" in libraries("a.out")
    assert "libferry" not in libraries("a.out")


def test_esca_library_is_the_users_to_add(ferry, cc):
    assert "esca_init" in call(ferry.command, "cc", "esca.c").stderr
    cc("esca.c", "-lferry-esca")
    assert call("./a.out").returncode == 0


def test_shared_library_brings_the_api_with_it(ferry, cc):
    cc("-shared", "-fPIC", "api.c", "-o", "libmine.so")
    assert f"{ferry.root}/lib/libferry.so" in libraries("./libmine.so")


def test_works_as_cc_in_separate_steps(ferry):
    Path("Makefile").write_text("api: api.o\n")
    result = call("make", f"CC={ferry.command} cc", "CFLAGS=-Werror", variables={"MAKEFLAGS": ""})
    assert (result.returncode, result.stderr) == (0, "")
    assert call("./api").returncode == 0


def test_partial_link_leaves_the_library_to_the_last(cc):
    cc("-r", "api.c", "-o", "part.o")
    cc("part.o")
    assert call("./a.out").returncode == 0


@pytest.mark.parametrize("option", ["-static", "-static-pie"])
def test_static_program_runs(cc, option):
    cc(option, "plain.c")
    assert call("./a.out").returncode == 0


@pytest.mark.parametrize(
    "words",
    [
        *(f"{stage} api.c" for stage in ("-c", "-E", "-S", "-MM", "-fsyntax-only")),
        "-c bare.s",
        "header.h -o header.pch",
        "@arguments",
    ],
)
def test_no_link_and_no_warning_where_clang_stops_early(cc, words):
    cc(*words.split())
    assert not Path("a.out").exists()


@pytest.mark.parametrize(
    "words",
    ["", "-v", "--version", "--help", "-dumpmachine", "--wrong", "absent.c", "plain.c -o"],
)
def test_answers_as_clang_does(ferry, words):
    ours = call(ferry.command, "cc", *words.split(), variables={"FERRY_CLANG": "clang-19"})
    own = call("clang-19", *words.split())
    assert (ours.returncode, ours.stdout, ours.stderr) == (own.returncode, own.stdout, own.stderr)


def test_source_can_come_from_standard_input(ferry):
    assert call("sh", "-c", '"$0" cc -x c - <api.c && ./a.out', ferry.command).returncode == 0


def test_arguments_arrive_untouched(ferry):
    words = ["--help", "", "[a,b]", "two words", "run", "--", "-x"]
    clang = fake_clang("echo", 'printf "%s|" "$@"')
    result = call(ferry.command, "cc", *words, variables={"FERRY_CLANG": clang})
    assert result.stdout.endswith("|" + "|".join(words) + "|")


@pytest.mark.parametrize(("end", "status"), [("exit 42", 42), ("kill $$", -signal.SIGTERM)])
def test_status_passes_through(ferry, end, status):
    variables = {"FERRY_CLANG": fake_clang("ending", end)}
    assert call(ferry.command, "cc", "plain.c", variables=variables).returncode == status


def test_takes_a_newer_clang_but_no_older(ferry):
    for version in (18, 21):
        fake_clang(f"clang-{version}", f"echo {version}")
    variables = {"PATH": os.getcwd(), "FERRY_CLANG": ""}
    assert call(ferry.command, "cc", variables=variables).stdout == "21\n"


@pytest.mark.parametrize(
    ("chosen", "message"), [("", "no clang-19 or newer"), ("absent", "absent: command not found")]
)
def test_missing_clang(ferry, chosen, message):
    variables = {"PATH": os.getcwd(), "FERRY_CLANG": chosen}
    assert_refused(call(ferry.command, "cc", "plain.c", variables=variables), 127, message)


def test_works_from_a_path_with_a_space_and_a_comma(ferry, cc):
    root = Path("one, two").resolve()
    for part in ("bin", "include", "lib"):
        shutil.copytree(ferry.root / part, root / part)
    cc("api.c", command=root / "bin/ferry")
    assert f"{root}/lib/libferry.so" in libraries("a.out")
