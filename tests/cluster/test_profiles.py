"""`ferry cc --cluster=PROFILE`, on the sources in profiled/."""

import json
import os
import shutil
from pathlib import Path

import pytest
from build_support import HERE, merged_files, succeed
from cli.cli_support import assert_refused, call


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    shutil.copytree(HERE / "profiled", tmp_path / "src")
    monkeypatch.chdir(tmp_path / "src")


@pytest.fixture
def record(ferry):
    def run(build="gcc -O2 -g server.c"):
        succeed(*build.split())
        succeed(ferry.command, "profile", "-o", "profile", "--", "./a.out")
        return Path("profile").read_text()

    return run


@pytest.fixture
def rebuild(ferry):
    def run(*words, profile="profile"):
        words = words or ["server.c"]
        language = "c++" if words[0].endswith(".cpp") else "cc"
        return call(ferry.command, language, f"--cluster={profile}", "-O2", "-Werror", *words)

    return run


def clustered(result, said=""):
    assert (result.returncode, result.stderr) == (0, said)
    return merged_files("./a.out")


def edit(old, new):
    source = Path("server.c")
    assert old in source.read_text()
    source.write_text(source.read_text().replace(old, new))


def stale(why):
    start = "ferry: server.c: the profile's hot write in reply (line 6 then) no longer matches"
    return f"{start}: {why}\n"


def assert_unusable(result, why):
    assert result.returncode == 1
    assert f"error: ferry: cannot use profile: {why}" in result.stderr


def test_without_a_profile_loops_are_chosen(ferry):
    assert clustered(call(ferry.command, "cc", "--cluster", "-O2", "server.c")) == {"cold"}


@pytest.mark.parametrize(
    "build",
    [
        "gcc -O2 -g server.c",
        "gcc -O2 server.c",
        "clang-19 -O2 -g server.c",
        "gcc -O2 -g sink.c",
        "g++ -O0 -g server.cpp",
        "g++ -O2 -g server.cpp",
        "g++ -O2 server.cpp",
        "clang++-19 -O2 -g server.cpp",
        "clang++-19 -O0 server.cpp",
    ],
)
def test_only_what_is_hot_is_clustered(record, rebuild, build):
    record(build)
    assert clustered(rebuild(build.split()[-1])) == {"hot"}
    assert Path("hot").read_text() == "headbodyend\n" * 500


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_what_is_cold_stays_so_in_the_link(record, rebuild, lto):
    record()
    assert clustered(rebuild("server.c", lto, "-fuse-ld=lld")) == {"hot"}


def test_remark_says_what_is_cold(record, rebuild):
    record()
    remark = "server.c:10:23: remark: write not clustered: the profile does not show it to be hot"
    assert remark in rebuild("server.c", "-Rpass-missed=ferry").stderr


def test_lines_may_shift(record, rebuild):
    record()
    edit("#include <fcntl.h>", "\n" * 40 + "#include <fcntl.h>")
    assert clustered(rebuild()) == {"hot"}


def test_renamed_function_is_reported_once(record, rebuild):
    record()
    edit("reply", "answer")
    assert clustered(rebuild(), stale("the function is gone")) == set()


def test_one_call_may_go(record, rebuild):
    record()
    edit('write(fd, "body", 4) != 4 || ', "")
    assert clustered(rebuild()) == {"hot"}


def test_function_without_its_calls_is_reported(record, rebuild):
    record()
    edit("return write(", "return fd < 0; // ")
    assert clustered(rebuild(), stale("the function makes no such call")) == set()


def test_sources_may_move(record, rebuild):
    record()
    Path.cwd().rename("../moved")
    assert clustered(rebuild()) == {"hot"}
    edit("reply", "answer")
    assert clustered(rebuild(), stale("the function is gone")) == set()


@pytest.mark.parametrize("has_moved", [False, True])
def test_namesake_in_another_folder_is_not_reported(record, rebuild, tmp_path, has_moved):
    text = record()
    if has_moved:
        Path("profile").write_text(text.replace(str(tmp_path), "/absent"))
    Path("../other").mkdir()
    Path("../other/server.c").write_text("int main(void) { return 0; }\n")
    assert clustered(rebuild("../other/server.c")) == set()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: json.dumps(json.loads(text), indent=4, sort_keys=True).replace("\n", "\r\n"),
    ],
    ids=["mark", "pretty"],
)
def test_profile_may_be_saved_by_an_editor(record, rebuild, save):
    Path("profile").write_bytes(save(record()).encode())
    assert clustered(rebuild()) == {"hot"}


def test_first_version_opens(rebuild):
    assert clustered(rebuild(profile=HERE.parent / "profile/samples/version-1.json")) == set()


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda text: "", "it is not a profile from `ferry profile`"),
        (lambda text: '{"name": "ferry-profile"}', "it is not a profile from `ferry profile`"),
        (lambda text: text[: len(text) // 2], "it is a damaged profile"),
        (lambda text: text[:-2] + ',"more":' + "[" * 100_000, "it is a damaged profile"),
        (
            lambda text: json.dumps(json.loads(text) | {"version": 99}),
            "it is a profile of version 99, which needs a newer Ferry",
        ),
    ],
    ids=["empty", "foreign", "cut", "deep", "newer"],
)
def test_bad_profile(record, rebuild, damage, why):
    Path("profile").write_text(damage(record()))
    assert_unusable(rebuild(), why)


def test_profile_of_a_stripped_program(record, rebuild):
    record("gcc -O2 -s server.c")
    assert_unusable(rebuild(), "its hot calls have no function names")


def test_strace_log(rebuild):
    succeed("strace", "-o", "profile", "true")
    assert_unusable(rebuild(), "it is not a profile from `ferry profile`")


def test_missing_profile(rebuild):
    assert_refused(rebuild(), 1, "cannot read the profile profile: No such file")


def test_plain_clang_takes_the_profile_from_the_environment(ferry, record):
    words = ["clang-19", "-O2", f"-fpass-plugin={ferry.root}/lib/libferry-plugin.so", "server.c"]
    words.append(ferry.root / "lib/libferry-compiled.a")
    variables = {"FERRY_CLUSTER_PROFILE": "profile"}
    assert_unusable(call(*words, variables=variables), "No such file")
    record()
    assert clustered(call(*words, variables=variables)) == {"hot"}


@pytest.mark.parametrize("name", ["profile", "it's a $1 profile"])
def test_suggested_command_rebuilds_with_recursive_make(ferry, name):
    Path("Makefile").write_text("a.out: server.c\n\t$(CC) -O2 -g server.c\n")
    os.chdir("..")
    Path("Makefile").write_text("all:\n\t$(MAKE) -C src\nclean:\n\trm src/a.out\n")
    succeed("make")
    succeed(ferry.command, "profile", "-o", name, "--", "src/a.out")
    report = json.loads(succeed(ferry.command, "report", "--json", name).stdout)
    assert report["next"]["remedy"] == "cluster"
    succeed("sh", "-c", report["next"]["command"], PATH=f"{ferry.root}/bin:{os.environ['PATH']}")
    assert merged_files("src/a.out") == {"hot"}
