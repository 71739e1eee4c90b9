"""What the real programs work on, the same every time."""

import itertools
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.cluster.inputs import texture
from bench.interrupts import cache


def _text(size: int, path: Path) -> None:
    """Lines of words with Zipf's frequencies, which compress about as well as prose."""
    chance = random.Random(0)
    letters = "eeeetttaaaooiinnsshhrrddllcumwfgypbvk"
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    with path.open("w") as file:
        while size > 0:
            line = chance.choices(words, cum_weights=weights, k=chance.randint(4, 16))
            size -= file.write(" ".join(line).capitalize() + ".\n")


def _photograph(path: Path) -> None:
    width, height = 1920, 1440
    pixels = bytearray(3 * width * height)
    for channel in range(3):
        pixels[channel::3] = b"".join(texture(width, height, channel))
    path.write_bytes(b"P6 %d %d 255\n" % (width, height) + pixels)


MAKERS: dict[str, Callable[[Path], None]] = {
    "small.txt": partial(_text, 900_000),
    "medium.txt": partial(_text, 3_000_000),
    "long.txt": partial(_text, 6_000_000),
    "large.txt": partial(_text, 24_000_000),
    "photograph.ppm": _photograph,
}


def path_of(name: str) -> Path:
    return cache.made(cache.FOLDER / "inputs" / name, [Path(__file__)], MAKERS[name])
