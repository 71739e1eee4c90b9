"""`ferry run` and the command line."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from cli_support import NOBODY, assert_refused, call, needs_root, started

OTHER_LIBRARY = "libm.so.6"


def test_becomes_the_command(ferry):
    with started(*ferry.run(), "sh", "-c", "echo $$; exit 42") as process:
        assert int(process.stdout.readline()) == process.pid
        assert process.wait() == 42


def test_fatal_signal_passes_through(ferry):
    assert call(*ferry.run(), "sh", "-c", "kill -USR1 $$").returncode == -signal.SIGUSR1


@pytest.mark.parametrize("separator", [[], ["--"]])
def test_arguments_arrive_untouched(ferry, separator):
    words = ["--engine", "--help", "--", "", "[a,b]", "two words", "stat"]
    result = call(ferry.command, "run", "--engine", "direct", *separator, "printf", "%s|", *words)
    assert (result.stdout, result.stderr) == ("|".join(words) + "|", "")


def test_options_become_variables(ferry, tmp_path):
    options = ["--engine=direct", "--disable", "join", "--disable", "cork,batch", "--log", "log"]
    names = ["FERRY_ENGINE", "FERRY_DISABLE", "FERRY_LOG"]
    result = call(
        *ferry.run(*options), "printenv", *names, cwd=tmp_path, variables={"FERRY_ENGINE": "wrong"}
    )
    assert result.stdout.split() == ["direct", "join,cork,batch", str(tmp_path / "log")]
    assert (tmp_path / "log").exists()


def test_thread_options_become_variables(ferry):
    launcher = ferry.run("--threads", "--carriers", "256")
    assert call(*launcher, "printenv", "FERRY_THREADS", "FERRY_CARRIERS").stdout == "1\n256\n"


def test_log_variable_is_made_absolute_and_appended_to(ferry, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    result = call(
        *ferry.run(), "printenv", "FERRY_LOG", cwd=tmp_path, variables={"FERRY_LOG": "log"}
    )
    assert result.stdout == f"{tmp_path}/log\n"
    assert (tmp_path / "log").read_text().startswith("earlier\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "{}"),
        (OTHER_LIBRARY, OTHER_LIBRARY + ":{}"),
        ("{} " + OTHER_LIBRARY, OTHER_LIBRARY + ":{}"),
        ("/elsewhere/libferry-preload.so", "{}"),
    ],
)
def test_preload_is_added_once(ferry, before, after):
    variables = {"LD_PRELOAD": before.format(ferry.library)}
    result = call(*ferry.run(), "printenv", "LD_PRELOAD", variables=variables)
    assert result.stdout == after.format(ferry.library) + "\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([], 2, "ferry --help"),
        (["sail"], 2, "'sail' is not a command"),
        (["run"], 2, "no command"),
        (["run", "--"], 2, "no command"),
        (["run", "--fast", "true"], 2, "--fast"),
        (["run", "--engine", "--", "true"], 2, "--engine"),
        (["run", "--engine", "steam\n", "true"], 2, "--engine is 'steam\\x0a'"),
        (["run", "--disable", "join,all", "true"], 2, "join cork"),
        *(
            (["run", "--threads", f"--carriers={count}", "true"], 2, "a number from 1 to 256")
            for count in ["0", "257", "-1", "two", "2x", "1.5", str(2**64 + 1)]
        ),
        (["run", "--log", "/no/folder/log", "echo"], 1, "/no/folder/log"),
        (["run", "no-such-program"], 127, "no-such-program"),
        (["run", "./no-such-program"], 127, "no-such-program"),
        (["run", ""], 127, "not found"),
        (["run", "/etc/passwd"], 126, "Permission denied"),
        (["run", "/"], 126, "Permission denied"),
    ],
)
def test_bad_input_gets_one_line(ferry, words, status, message):
    assert_refused(call(ferry.command, *words), status, message)


def test_bad_variable_is_named(ferry):
    assert_refused(call(*ferry.run(), "echo", variables={"FERRY_START": "1"}), 2, "FERRY_START")


def test_path_is_searched_as_a_shell_does(ferry, tmp_path):
    (tmp_path / "echo").touch()
    assert_refused(call(*ferry.run(), "echo", variables={"PATH": str(tmp_path)}), 126, "echo")
    path = f"{tmp_path}:{os.defpath}"
    assert call(*ferry.run(), "echo", "later", variables={"PATH": path}).stdout == "later\n"


def test_script_without_interpreter_line_runs(ferry, tmp_path):
    (tmp_path / "script").write_text("echo $1\n")
    (tmp_path / "script").chmod(0o755)
    assert call(*ferry.run(), tmp_path / "script", "word").stdout == "word\n"


def test_library_is_found_through_a_link(ferry, tmp_path):
    (tmp_path / "link").symlink_to(ferry.command)
    assert call(tmp_path / "link", "run", "printenv", "LD_PRELOAD").stdout == ferry.library + "\n"


@pytest.mark.parametrize("name", ["a b", "a:b"])
def test_path_that_the_loader_would_split(ferry, tmp_path, name):
    for part in ("bin", "lib"):
        shutil.copytree(ferry.root / part, tmp_path / name / part)
    assert_refused(call(tmp_path / name / "bin/ferry", "run", "echo"), 1, "space or a colon")


def test_missing_library(ferry, tmp_path):
    shutil.copytree(ferry.root / "bin", tmp_path / "bin")
    assert_refused(call(tmp_path / "bin/ferry", "run", "echo"), 1, "libferry-preload.so")


def assert_ran_natively(result, reason, preload):
    assert (result.returncode, result.stdout.strip()) == (0, preload)
    [line] = result.stderr.splitlines()
    assert "runs natively because" in line
    assert reason in line


def test_static_program_keeps_the_preload_for_its_children(ferry):
    result = call(*ferry.run(), ferry.program("cli_static"))
    assert_ran_natively(result, "statically linked", ferry.library)


def test_sanitized_program_loses_even_an_inherited_preload(ferry):
    variables = {"LD_PRELOAD": ferry.library, "ASAN_OPTIONS": "detect_leaks=0"}
    result = call(*ferry.run(), ferry.program("cli_sanitized"), variables=variables)
    assert_ran_natively(result, "sanitizer", "")


@pytest.mark.parametrize(
    ("rule", "reason"),
    [("deny-write-execute", "MemoryDenyWriteExecute"), ("kill-getsockopt", "seccomp")],
)
def test_confined_program_runs_natively(ferry, rule, reason):
    result = call(ferry.program("cli_confine"), rule, *ferry.run(), "sh", "-c", "echo $LD_PRELOAD")
    assert_ran_natively(result, reason, "")


@needs_root
def test_setgid_program_runs_natively(ferry, open_folder):
    program = Path(shutil.copy("/bin/true", open_folder))
    os.chown(program, 0, 12345)
    program.chmod(0o2755)
    assert_ran_natively(call(*ferry.run(), program, **NOBODY), "setgid", "")


def test_a_filter_on_setuid_files_is_no_obstacle(ferry):
    """systemd's RestrictSUIDSGID is one."""
    confined = [ferry.program("cli_confine"), "deny-setuid-files", *ferry.run()]
    result = call(*confined, "cat", "/proc/self/maps")
    assert result.stderr == ""
    assert ferry.library in result.stdout
