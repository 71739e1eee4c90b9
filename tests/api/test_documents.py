"""What a programmer reads and copies: the headers, their man pages and the examples."""

import random
import re
import subprocess
from pathlib import Path

import pytest
from api_support import each

ROOT = Path(__file__).parents[2]
TOPICS = sorted(header.stem for header in ROOT.glob("include/ferry/*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

each_topic = pytest.mark.parametrize("topic", TOPICS)


def output_of(*words, status=0, **options):
    """Standard output; or the error, for a status other than 0."""
    result = subprocess.run(words, capture_output=True, text=True, **options)
    assert (result.returncode, result.stdout if status else result.stderr) == (status, "")
    return result.stderr if status else result.stdout


def functions_of(topic):
    text = (ROOT / f"include/ferry/{topic}.h").read_text()
    names = re.findall(r"^\w+ (ferry_\w+)\(", text, re.MULTILINE)
    assert names
    return names


@each_topic
@each("standard", "c89 c99 c++98 c++20")
def test_header_stands_alone_and_links(ferry, tmp_path, topic, standard):
    command, language = ("c++", "c++") if "++" in standard else ("cc", "c")
    addresses = ", ".join(f"(function){name}" for name in functions_of(topic))
    source = f"#include <ferry/{topic}.h>\n" * 2
    source += f"typedef void (*function)(void);\nfunction all[] = {{{addresses}}};\n"
    source += "int main(void) { return !all[0]; }\n"
    options = [f"-std={standard}", *STRICT, "-Wno-cast-function-type", "-x", language]
    output_of(ferry.command, command, *options, "-", input=source, cwd=tmp_path)
    assert output_of(tmp_path / "a.out") == ""


@each_topic
def test_page_renders_under_each_name_and_has_every_function(ferry, topic):
    def render(name):
        groff = ["groff", "-s", "-man", "-ww", "-Tascii", "-P-cbou"]
        return output_of(*groff, f"man3/{name}.3", cwd=ferry.root / "share/man")

    page = render(f"ferry_{topic}")
    summary, _, rest = page.partition("SYNOPSIS")
    synopsis, _, description = rest.partition("DESCRIPTION")
    for name in functions_of(topic):
        assert re.search(rf"\b{name}\b", summary)
        assert f"{name}(" in synopsis
        assert f"{name}()" in description
        assert render(name) == page


@pytest.fixture(params=["native", "ferry"])
def example(request, ferry, tmp_path, monkeypatch):
    """Builds one, and gives the words that run it."""
    monkeypatch.chdir(tmp_path)

    def build(topic, *options):
        source = ROOT / f"examples/{topic}.c"
        output_of(ferry.command, "cc", "-O2", *STRICT, *options, source, "-o", topic)
        return [*(ferry.run() if request.param == "ferry" else []), f"./{topic}"]

    return build


def test_batch_example(example):
    batch = example("batch")
    writes = ["strace", "-o", "trace", "--trace=write"]
    output_of(*writes, *batch, "settings", "colour", "blue", "size", "12")
    assert Path("settings").read_text() == "colour=blue\nsize=12\n"
    assert Path("trace").read_text().count("write(3,") == (1 if "run" in batch else 8)
    assert "No space left" in output_of(*batch, "/dev/full", "colour", "blue", status=1)


def test_multicall_example(example):
    multicall = example("multicall")
    content = random.Random(1).randbytes(1_000_001)
    Path("original").write_bytes(content)
    assert output_of(*multicall, "original", "copy") == "1000001 bytes\n"
    assert Path("copy").read_bytes() == content
    assert output_of(*multicall, "original", "copy", status=1) == "copy: File exists\n"


def test_async_example(example):
    output_of(*example("async"), "picture")
    header, _, pixels = Path("picture").read_bytes().partition(b"\n")
    assert (header, len(pixels)) == (b"P5 512 512 255", 512 * 512)
    rows = [pixels[start : start + 512] for start in range(0, len(pixels), 512)]
    assert rows[1:256] == rows[:256:-1]  # the set is its own mirror image
    assert (rows[0][0], rows[256][256]) == (254, 0)


def test_interrupt_example(example):
    Path("questions").write_text("\n\n")
    with Path("questions").open() as questions:
        output = output_of(*example("interrupt", "--interrupts"), "200000", stdin=questions)
    assert re.fullmatch(r"(\d+ so far\n){2}17984 primes\n", output)


def test_delegate_example(example):
    assert output_of(*example("delegate", "--interrupts")) == "837799 takes 524 steps\n"
