"""The suite: what each program is made of, and how it is used and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bench import paths

OWN = paths.PROGRAMS / "interrupts"


@dataclass(frozen=True)
class Program:
    """Sources are patterns, parted by spaces. They and the flags are relative to the package's
    folder, or else to OWN. A pattern with `!` leaves files out, and one with `@` is in OWN."""

    library: str
    main: str
    # They may name files of `inputs` and of OWN/workloads. THREADS stands for their number.
    arguments: str
    package: str | None = None
    # A shell's step that generates sources, once for all builds.
    prepare: str | None = None
    flags: str = ""
    # The package's own tests, for a shell in an empty folder. $SOURCE is the package's folder,
    # $PROGRAM the program, and $BIN holds the testers. Both builds must print the same.
    check: str | None = None
    check_title: str = "its workload's assertions"
    # The sources of more programs on the same library.
    testers: Mapping[str, str] = field(default_factory=dict)


_XZ_TESTS = "bcj_exact_size block_header check filter_flags index index_hash stream_flags vli"
_XZ_FOLDERS = "api check common delta lz lzma rangecoder simple"

REAL = {
    "lua": Program(
        package="lua5.4",
        # Debian's rules write this header, for the path of modules.
        prepare="""echo '#define DEB_HOST_MULTIARCH "none"' >src/lua5.4-deb-multiarch.h""",
        library="src/*.c !src/lua.c !src/luac.c",
        main="src/lua.c",
        flags="-DLUA_USE_LINUX",
        arguments="mixed.lua medium.txt",
    ),
    "sqlite": Program(
        package="sqlite3",
        prepare="./configure CC=clang-19 CFLAGS=-O0 --disable-tcl && make sqlite3.c shell.c",
        library="sqlite3.c",
        main="shell.c",
        flags="-I.",
        arguments="-bail -init shop.sql :memory: .quit",
        testers={"speedtest1": "test/speedtest1.c"},
        check="""
            for set in main cte orm fp; do
                "$BIN/speedtest1" --size 10 --verify --testset $set $set.db >log
                grep 'Verification Hash' log
            done""",
        check_title="speedtest1 --verify: main, cte, orm, fp",
    ),
    "zlib": Program(
        package="zlib",
        library="*.c",
        main="test/minigzip.c",
        flags="-I. -DHAVE_UNISTD_H",
        arguments="-c long.txt",
        testers={"example": "test/example.c", "infcover": "test/infcover.c"},
        check="""
            "$BIN/example"
            "$BIN/infcover"
            "$PROGRAM" <"$SOURCE/ChangeLog" | "$PROGRAM" -d | cmp - "$SOURCE/ChangeLog" """,
        check_title="example, infcover, a round trip",
    ),
    "bzip2": Program(
        package="bzip2",
        library="blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c",
        main="bzip2.c",
        arguments="-c medium.txt",
        check="""
            for n in 1 2 3; do
                "$PROGRAM" -$n <"$SOURCE/sample$n.ref" | cmp - "$SOURCE/sample$n.bz2"
                "$PROGRAM" -d <"$SOURCE/sample$n.bz2" | cmp - "$SOURCE/sample$n.ref"
            done""",
        check_title="the samples of its `make test`",
    ),
    "zstd": Program(
        package="libzstd",
        library="lib/common/*.c lib/compress/*.c lib/decompress/*.c lib/dictBuilder/*.c",
        main="programs/*.c",
        # Its assembly would get no probes.
        flags="-DZSTD_DISABLE_ASM -DXXH_NAMESPACE=ZSTD_ -Ilib -Ilib/common -Ilib/compress"
        " -Ilib/dictBuilder -Ilib/deprecated -Iprograms",
        arguments="-c large.txt large.txt",
        testers={
            "fuzzer": "tests/fuzzer.c programs/datagen.c programs/util.c programs/timefn.c",
        },
        check="""
            "$BIN/fuzzer" -s1 -t1 -i60 --no-big-tests
            "$PROGRAM" -t "$SOURCE"/tests/golden-decompression/*.zst
            for file in "$SOURCE"/tests/golden-compression/*; do
                "$PROGRAM" -19 -c "$file" | "$PROGRAM" -d | cmp - "$file"
            done""",
        check_title="fuzzer, golden files",
    ),
    "xz": Program(
        package="xz-utils",
        prepare="./configure CC=clang-19 CFLAGS=-O0 --disable-nls --disable-shared"
        " --disable-assembler",
        library="src/liblzma/*/*.c src/common/tuklib_*.c"
        " !src/liblzma/*/*_tablegen.c !src/liblzma/*/*_small.c",
        main="src/xz/*.c",
        flags="-DHAVE_CONFIG_H -I. -Isrc/common -Isrc/liblzma "
        + " ".join(f"-Isrc/liblzma/{folder}" for folder in _XZ_FOLDERS.split()),
        arguments="-c small.txt",
        testers={f"test_{name}": f"tests/test_{name}.c" for name in _XZ_TESTS.split()},
        check="""
            export srcdir="$SOURCE/tests"
            for tester in "$BIN"/test_*; do "$tester"; done
            mkdir -p tests src/xz
            ln -s "$PROGRAM" src/xz/xz
            ln -s "$SOURCE/config.h" .
            cd tests
            sh "$srcdir/test_files.sh" """,
        check_title="eight unit tests, test_files.sh",
    ),
    "duktape": Program(
        package="duktape",
        library="src/duktape.c extras/print-alert/duk_print_alert.c",
        main="examples/cmdline/duk_cmdline.c",
        flags="-Isrc -Iextras/print-alert -DDUK_CMDLINE_PRINTALERT_SUPPORT",
        arguments="mixed.js",
        check='"$PROGRAM" "$SOURCE/mandel.js"',
        check_title="its workload's assertions, mandel.js",
    ),
    "stb": Program(
        package="libstb",
        library="",
        main="@workloads/picture.c",
        flags="-I.",
        arguments="photograph.ppm",
        check="""
            cd "$SOURCE/tests/pngsuite"
            for file in primary_check/*.png; do "$PROGRAM" "$file" "primary/${file#*/}"; done""",
        check_title="PngSuite against its reference images",
    ),
}

KERNELS = {
    name: Program(
        library="kernels/team.c",
        main=f"kernels/{name}.c",
        arguments="THREADS",
        check='"$PROGRAM" 3 && "$PROGRAM" 32',
        check_title="verifies its result at 1, 3 and 32 threads",
    )
    for name in ("fft", "lu", "radix", "nbody", "kmeans", "blackscholes")
}

PROGRAMS = REAL | KERNELS
