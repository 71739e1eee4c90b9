"""`ferry doctor UNIT`."""

import subprocess

import pytest
from cli_support import assert_refused, assert_weakens_nothing, call, findings

START = "[Service]\nExecStart=/bin/sleep 1\n"
DENY = "MemoryDenyWriteExecute"


@pytest.fixture
def doctor(ferry, tmp_path):
    """Writes files under two folders of units, and examines one unit."""

    def examine(name, files):
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        folders = {"SYSTEMD_UNIT_PATH": f"{tmp_path}/etc:{tmp_path}/lib"}
        return call(ferry.command, "doctor", name, variables=folders, cwd=tmp_path)

    return examine


def graded(result):
    found = {topic: grade for topic, (grade, _) in findings(result).items() if grade != "ok"}
    assert result.returncode == ("problem" in found.values()), result.stderr
    return found


@pytest.mark.parametrize("name", ["redis-server", "memcached.service"])
def test_debians_hardened_units(ferry, name):
    result = call(ferry.command, "doctor", name)
    assert graded(result)[DENY] == "problem"
    assert "SystemCallFilter" not in graded(result) or graded(result)["SystemCallFilter"] == "note"
    assert_weakens_nothing(result)


def test_debians_plain_units(ferry):
    result = call(ferry.command, "doctor", "nginx", "mariadb")
    assert (graded(result), result.stdout.count("none keeps Ferry off")) == ({}, 2)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (f"{DENY}=no", {}),
        (f"#{DENY}=yes\n ;{DENY}=yes\n[Install]\n{DENY}=yes", {}),
        (f"Type=a \\\n# b\n{DENY}=yes", {}),
        (f"Type=a \\\\\n{DENY}=yes", {DENY: "problem"}),
        (f" {DENY} = On \n{DENY}=\n{DENY}=perhaps", {DENY: "problem"}),
        (f"{DENY}=\\\n  true \\", {DENY: "problem"}),
        (f"{DENY}=1\nExecStart=\nExecStart=+/bin/sleep 1", {}),
        ("SystemCallFilter=@system-service", {}),
        ("SystemCallFilter=~@privileged @mount", {}),
        ("SystemCallFilter=@basic-io\nSystemCallFilter=", {}),
        ("SystemCallFilter=~getsockopt:EPERM\nSystemCallFilter=@network-io", {}),
        ("SystemCallFilter=@system-service\nSystemCallFilter=~ioctl", {"SystemCallFilter": "note"}),
        ("SystemCallFilter=~@network-io", {"SystemCallFilter": "problem"}),
        ("SystemCallFilter=@basic-io", {"SystemCallFilter": "problem"}),
        ("NoExecPaths=/\nExecPaths=/usr", {"NoExecPaths": "problem"}),
        ('NoExecPaths=/\nExecPaths=/usr "-{root}/"', {}),
        ("InaccessiblePaths=-{root}", {"InaccessiblePaths": "problem"}),
        ("InaccessiblePaths={root}/li", {}),
        ("TemporaryFileSystem={root}:ro", {"TemporaryFileSystem": "problem"}),
        ("TemporaryFileSystem={root}:ro\nBindReadOnlyPaths={root}/lib", {}),
        ("UnsetEnvironment=A LD_PRELOAD", {"UnsetEnvironment": "problem"}),
        ('Environment="A=b c" FERRY_START=off', {"Environment": "note"}),
        ("Environment=FERRY_START=off FERRY_START=on", {}),
        ("ExecStart=-/bin/busybox httpd", {"ExecStart": "problem"}),
        ("ExecStart={root}/bin/ferry run --threads -- sleep 1", {}),
        ("TasksMax=1\nLimitNPROC=50%\nRootImage=/a", {"TasksMax": "note", "RootImage": "note"}),
    ],
)
def test_settings(ferry, doctor, lines, expected):
    result = doctor("a", {"lib/a.service": START + lines.format(root=ferry.root)})
    assert graded(result) == expected


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_line_is_named_however_the_file_was_saved(doctor, ending):
    text = f"\ufeff{START}Type=\\\nsimple\n\n{DENY}=yes".replace("\n", ending)
    assert findings(doctor("./a", {"a": text}))[DENY][1].endswith("(./a:6)")


@pytest.mark.parametrize(
    ("name", "drop_ins", "denied"),
    [
        ("a-b@c", {"lib/a-b@.service.d/1.conf": "yes"}, True),
        ("a-b@c", {"etc/a-.service.d/1.conf": "yes"}, True),
        ("a-b@c", {"etc/service.d/1.conf": "yes", "lib/a-b@c.service.d/2.conf": "no"}, False),
        ("a-b@c", {"etc/a-b@.service.d/1.conf": "yes", "lib/a-b@.service.d/1.conf": "no"}, True),
        ("a-b@c", {"etc/a-b@.service.d/1.conf~": "yes"}, False),
        ("lib/a-b@.service", {"etc/a-b@.service.d/1.conf": "yes"}, True),
    ],
)
def test_drop_ins(doctor, name, drop_ins, denied):
    files = {path: f"[Service]\n{DENY}={value}\n" for path, value in drop_ins.items()}
    assert (DENY in graded(doctor(name, {"lib/a-b@.service": START} | files))) == denied


def test_standard_input(ferry):
    text = f"{START}{DENY}=yes\n"
    result = subprocess.run(
        [ferry.command, "doctor", "-"], input=text, capture_output=True, text=True
    )
    assert graded(result) == {DENY: "problem"}


def test_refusals(doctor, tmp_path):
    assert_refused(doctor("a", {}), 1, "no unit or file called a.service")
    assert_refused(doctor("./a", {}), 1, "cannot read ./a: No such file")
    assert_refused(doctor("./a", {"a": "[Socket]\n"}), 1, "no [Service] section")
    assert_refused(doctor("./a", {"a": START.encode("utf-16")}), 1, "UTF-8")
    assert_refused(doctor("/dev/zero", {}), 1, "not a unit file")
    assert_refused(doctor("./lib", {"lib/b.service": START}), 1, "Is a directory")
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/b.service").symlink_to("/dev/null")
    assert_refused(doctor("b", {}), 1, "is masked")
