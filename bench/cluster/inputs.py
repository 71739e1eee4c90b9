"""What the real programs work on. Each function makes one file, the same every time."""

import random
from pathlib import Path

from bench.tools import output_of


def texture(width: int, height: int, seed: int) -> list[bytes]:
    """Rows with shapes and grain, so that they compress about as badly as a photograph."""
    chance = random.Random(seed)
    across = [abs(x % 194 - 97) for x in range(width)]
    return [
        bytes(32 + shade + abs(y % 146 - 73) + chance.getrandbits(4) for shade in across)
        for y in range(height)
    ]


def dvd_video(path: Path) -> None:
    """Six seconds of a pan, in MPEG-2 at a DVD's size and bit rate."""
    width, height, frames = 720, 576, 50
    planes = [
        (texture(width // scale + 2 * frames, height // scale + frames, seed), scale)
        for seed, scale in enumerate((1, 2, 2))
    ]
    video = [f"YUV4MPEG2 W{width} H{height} F25:1 Ip A59:54 C420mpeg2\n".encode()]
    for frame in range(frames):
        video.append(b"FRAME\n")
        for rows, scale in planes:
            left, top = 2 * frame // scale, frame // scale
            video += (row[left:][: width // scale] for row in rows[top:][: height // scale])
    raw = path.with_suffix(".y4m")
    raw.write_bytes(b"".join(video))
    output_of("mpeg2enc", "--format=8", "--video-bitrate=6000", "-o", str(path), str(raw))
    raw.unlink()
    path.write_bytes(path.read_bytes() * 3)


def gif(path: Path) -> None:
    width, height = 1024, 768
    grey = path.with_suffix(".pgm")
    grey.write_bytes(b"P5 %d %d 255\n" % (width, height) + b"".join(texture(width, height, 0)))
    output_of("sh", "-c", 'pamtogif "$0" >"$1"', str(grey), str(path))


def noise(path: Path) -> None:
    path.write_bytes(random.Random(0).randbytes(32 << 20))


def table(path: Path) -> None:
    """Lines of a key and a value."""
    chance = random.Random(0)
    lines = (f"user{n}@example.org mailbox/{chance.getrandbits(32):x}\n" for n in range(200_000))
    path.write_text("".join(lines))
