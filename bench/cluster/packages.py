"""The real programs: how Debian's source of each is built, tested and used."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.cluster import inputs


@dataclass(frozen=True)
class Package:
    """The steps are for a shell in the source's folder, with CC and Debian's flags exported."""

    program: str
    # The arguments of each use. INPUT stands for the file from `make_input`.
    uses: Mapping[str, str]
    make_input: Callable[[Path], None] | None = None
    configure: str = "true"
    make: str = "make"
    test: str = "make check"
    library_folders: Sequence[str] = ()
    # For compiling and linking, in both builds.
    more_flags: Sequence[str] = ()
    needs_one_word_compiler: bool = False


PACKAGES = {
    "mpeg2dec": Package(
        program="src/.libs/mpeg2dec",
        uses={"pgmpipe": "-o pgmpipe INPUT", "pgm": "-o pgm INPUT"},
        make_input=inputs.dvd_video,
        configure="autoreconf -fi && ./configure --enable-shared --disable-sdl --without-x",
        library_folders=["libmpeg2/.libs", "libmpeg2/convert/.libs"],
    ),
    "dosfstools": Package(
        program="src/mkfs.fat",
        uses={"mkfs.fat, 32 GiB": "--invariant -F 32 -C image 33554432"},
        configure="autoreconf -fi && ./configure",
    ),
    "toybox": Package(
        program="generated/unstripped/cat",
        uses={"cat": "INPUT"},
        make_input=inputs.noise,
        configure="make HOSTCC=clang-19 defconfig",
        make="HOSTCC=clang-19 CPUS=1 make cat",
        test="HOSTCC=clang-19 CPUS=1 make test_cat",
        # Its loop writes through a function in another file.
        more_flags=["-flto", "-fuse-ld=lld"],
        needs_one_word_compiler=True,
    ),
    "giflib": Package(
        program="gif2rgb",
        uses={"gif2rgb": "-1 -o picture INPUT"},
        make_input=inputs.gif,
        # The only inner make is for the manual, which needs DocBook.
        make='make OFLAGS="$CPPFLAGS $CFLAGS $LDFLAGS" MAKE=true',
        test="LD_LIBRARY_PATH=$PWD make -C tests",
        library_folders=["."],
    ),
    "tinycdb": Package(
        program="cdb",
        uses={"cdb -c": "-c -m table.cdb INPUT"},
        make_input=inputs.table,
        make='make CC="$CC" CFLAGS="$CFLAGS $CPPFLAGS" LDFLAGS="$LDFLAGS"',
    ),
    "ncompress": Package(
        program="compress",
        uses={"compress": "-c INPUT"},
        make_input=inputs.table,
    ),
}
