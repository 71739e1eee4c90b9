"""The man page and each shell's completion have all that `--help` and the docs have."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from install_support import ROOT, output_of

SCRIPTS = ROOT / "packaging/completion"
OPTION = r"--[a-z][a-z-]*"


@pytest.fixture(scope="module")
def options(ferry):
    """Each subcommand's. The help of the compilers is Clang's, so theirs come from the docs."""
    names = re.findall(r"(?m)^  ([a-z+]+)  ", output_of(ferry.command, "--help"))
    assert {"run", "stat", "doctor", "c++"} <= set(names)
    [compilers] = re.findall(r"(?m)^\| \[`ferry cc.*?`", (ROOT / "docs/command.md").read_text())

    def of(name):
        if name in ("cc", "c++"):
            return re.findall(OPTION, compilers)
        return re.findall(rf"(?m)^  (?:-\w,)?({OPTION})", output_of(ferry.command, name, "--help"))

    return {name: set(of(name)) - {"--help"} for name in names}


def test_man_page_has_every_command_option_and_variable(ferry, options):
    groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", ferry.root / "share/man/man1/ferry.1"]
    result = subprocess.run(groff, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    sections = dict(re.findall(r"(?ms)^   (\S+)\n(.*?)(?=^ {0,3}\S)", result.stdout))
    assert list(sections) == list(options)
    for name, section in sections.items():
        assert set(re.findall(rf"(?m)^ {{7}}(?:-\w, )?({OPTION})", section)) == options[name]
    for variable in re.findall(r"`(FERRY_\w+)", (ROOT / "docs/command.md").read_text()):
        assert f"{variable}=" in result.stdout


class Terminal:
    """A shell in which Tab lists the completions between marks, and clears the line."""

    def __init__(self, master):
        self.master = master

    def until_end(self, keys):
        os.write(self.master, keys.encode())
        seen = b""
        while b"<END>" not in seen:
            assert select.select([self.master], [], [], 30)[0], seen
            seen += os.read(self.master, 4096)
        return re.findall(r"<WORD>(.*?)</WORD>", seen.decode())

    def complete(self, line):
        return set(self.until_end(line + "\t\x01\x0bmark\n")) - {""}


SETUPS = {
    "bash": (
        ["bash", "--norc", "-i"],
        f"""
        . /usr/share/bash-completion/bash_completion; . {SCRIPTS}/ferry.bash
        listed() {{ _ferry "$@"; printf '<WORD>%s</WORD>' "${{COMPREPLY[@]}}"; COMPREPLY=(); }}
        complete -F listed ferry
        """,
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        f"""
        bindkey -e; autoload compinit; compinit -D -u
        _ferry() {{ . {SCRIPTS}/ferry.zsh }}; compdef _ferry ferry
        compadd() {{
            if (( ${{@[(I)-[ADO]]}} )); then builtin compadd "$@"; return; fi
            local -a found; builtin compadd -O found "$@"; printf '<WORD>%s</WORD>' $found
            builtin compadd "$@"
        }}
        unsetopt autolist
        """,
    ),
}


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, ferry, tmp_path):
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"`make test-release` installs {shell}")
    (tmp_path / "some.profile").touch()
    variables = {"PATH": f"{ferry.root}/bin:/usr/bin", "HOME": str(tmp_path), "TERM": "dumb"}
    place = {"env": variables, "cwd": tmp_path}
    if shell == "fish":
        script = f"source {SCRIPTS}/ferry.fish; complete -C $argv[1]"
        yield lambda line: set(
            re.findall(r"(?m)^[^\t\n]+", output_of("fish", "-N", "-c", script, line, **place))
        )
        return
    command, setup = SETUPS[shell]
    (tmp_path / ".setup").write_text(setup + "mark() { echo '<END>'; }\n")
    master, slave = pty.openpty()
    ends = {"stdin": slave, "stdout": slave, "stderr": slave}
    with subprocess.Popen(["setsid", "--ctty", *command], **ends, **place) as process:
        try:
            terminal = Terminal(master)
            terminal.until_end(". ./.setup; mark\n")
            yield terminal.complete
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


def test_completion(complete, options):
    def values(line):
        """Shells differ in whether the option belongs to the word."""
        return {word.rpartition("=")[2] for word in complete(line)}

    assert complete("ferry ") == set(options)
    for name, its_options in options.items():
        assert complete(f"ferry {name} --") == its_options | {"--help"}

    assert complete("ferry run --engine ") == {"auto", "direct", "ring", "polled"}
    assert values("ferry run --engine=ri") == {"ring"}
    assert complete("ferry run --disable join,co") == {"join,cork", "join,control"}
    assert complete("ferry run --carriers ") == set()
    assert str(os.getpid()) in complete("ferry off ")
    assert complete("ferry report so") == complete("ferry profile -o so") == {"some.profile"}
    assert values("ferry run --log=so") == {"some.profile"}
    for start in ("run --", "run", "run --engine=ring --threads --", "compare --load x --"):
        assert "sha256sum" in complete(f"ferry {start} sha2")
    assert complete("ferry run --start=off -- cat so") == {"some.profile"}
