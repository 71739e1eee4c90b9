"""Programs that cannot take the preloaded library run natively, however they are started."""

import functools
import os
import shutil
import subprocess

import pytest

LOADER = "/lib64/ld-linux-x86-64.so.2"
C_SOURCE = """
#include <stdio.h>
int main(int count, char **words) {
    char line[256];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        fputs(line, stdout);
    puts(words[1]);
    return 7;
}
"""
GO_SOURCE = """
package main
import "os"
func main() {
    maps, _ := os.ReadFile("/proc/self/maps")
    os.Stdout.WriteString(string(maps) + os.Args[1] + "\\n")
    os.Exit(7)
}
"""
REASONS = {
    "go": "it is a Go program",
    "musl": "it does not use this system's glibc",
    "own_loader": "it does not use this system's glibc",
    "sanitized": "it is built with a sanitizer",
}


def build(kind, folder):
    """Each program prints its mappings and its argument, and exits with 7."""
    source = folder / ("main.go" if kind == "go" else "main.c")
    source.write_text(GO_SOURCE if kind == "go" else C_SOURCE)
    compiler = {
        "go": ["go", "build"],
        "musl": ["musl-gcc"],
        "own_loader": ["cc", f"-Wl,--dynamic-linker={shutil.copy(LOADER, folder)}"],
        "sanitized": ["cc", "-fsanitize=address"],
    }[kind]
    subprocess.run([*compiler, "-o", folder / kind, source], cwd=folder, check=True)
    return folder / kind


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return functools.cache(lambda kind: build(kind, tmp_path_factory.mktemp(kind)))


def complaints_of_native_run(*command):
    variables = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    result = subprocess.run([*command, "word"], env=variables, capture_output=True, text=True)
    assert result.returncode == 7, result.stderr
    assert result.stdout.endswith("\nword\n")
    assert "libferry" not in result.stdout
    return result.stderr.splitlines()


@pytest.mark.parametrize("kind", REASONS)
def test_the_launcher_says_why_in_one_line(ferry, built, kind):
    [line] = complaints_of_native_run(*ferry.run(), built(kind))
    assert f"runs natively because {REASONS[kind]}" in line


@pytest.mark.parametrize("kind", REASONS)
def test_a_child_is_silent(ferry, built, kind):
    assert complaints_of_native_run(*ferry.run(), "env", built(kind)) == []


@pytest.mark.parametrize("kind", REASONS)
@pytest.mark.parametrize("refused", ["io_uring", "fgetxattr"], ids=["stays", "leaves"])
def test_a_child_of_a_sandboxed_process_is_silent(ferry, built, refused, kind):
    """Whether the filter lets Ferry stay in the parent, or makes it leave."""
    sandbox = [ferry.program("refuse"), refused, "EPERM"]
    assert complaints_of_native_run(*ferry.run(), *sandbox, built(kind)) == []
