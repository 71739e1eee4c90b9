"""The table of experiments."""

from collections.abc import Mapping
from dataclasses import replace

from bench.api import calibration
from bench.api.method import Experiment, Figure, Turn
from bench.api.probe import Side

PLAIN = "plain"
LIBURING = "liburing"
ASYNC = "async"
SQPOLL = "SQPOLL"

_GAIN_LABEL = "Plain time over this (more is better)"
_WORKS = {
    "empty": "empty calls",
    "reads": "cached reads of 64 bytes, scattered over a file",
    "writes": "writes of 64 bytes to the end of one file",
    "pwrites": "writes of 64 bytes",
    "blocks": "writes of 4 KiB",
    "two-files": "writes of 64 bytes to two files in turn",
    "udp": "UDP datagrams of 64 bytes",
    "seeks": "pairs of a seek and a read of 64 bytes",
    "copy": "a loop that copies a file in blocks of 4 KiB",
}
# Datagrams must fit the receiver's buffer, and blocks are slow.
_SHORT_ROUNDS = {"udp": 256, "copy": 512, "blocks": 1024}

_INTERVALS = (1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
_INSTRUCTIONS_PER_ROUND = 4_000_000
_DISTURBED_DEPTH = 8
_CACHES = {"l1": "LEVEL1_DCACHE_SIZE", "l2": "LEVEL2_CACHE_SIZE"}


def _plain(work: str, size: int) -> Side:
    return Side(work, size=size, operations=_SHORT_ROUNDS.get(work, Side.operations))


def _on_two_cores(plain: Side) -> dict[str, Side]:
    return {PLAIN: plain, ASYNC: replace(plain, way="async"), SQPOLL: replace(plain, way="sqpoll")}


def _time(side: str) -> Figure:
    return Figure(f"{side}, ns", lambda turn: turn[side].wall)


def _gain(side: str, is_main: bool = False) -> Figure:
    def gain(turn: Turn) -> float:
        return turn[PLAIN].wall / turn[side].wall

    return Figure(f"{side}, gain", gain, ".2f", has_quartiles=is_main, is_drawn=True)


def _segments(work: str) -> Experiment:
    def sides(size: int) -> Mapping[str, Side]:
        plain = _plain(work, size)
        return {
            PLAIN: plain,
            "segment": replace(plain, way="segment", ferry_options=()),
            "on the ring": replace(plain, way="segment", ferry_options=("--engine=ring",)),
            "no segment": replace(plain, ferry_options=()),
            LIBURING: replace(plain, way="liburing"),
        }

    others = map(_gain, ("on the ring", "no segment", LIBURING))
    figures = [_time(PLAIN), _time("segment"), _gain("segment", is_main=True), *others]
    return Experiment(f"segment-{work}", f"Segments: {_WORKS[work]}", sides, figures, _GAIN_LABEL)


def _multicalls(work: str, way: str = "multicall", point_label: str = "Batch size") -> Experiment:
    def sides(size: int) -> Mapping[str, Side]:
        plain = _plain(work, size)
        return {
            PLAIN: plain,
            "multi-call": replace(plain, way=way),
            LIBURING: replace(plain, way="liburing"),
            "control": plain,
        }

    gains = [_gain("multi-call", is_main=True), _gain(LIBURING), _gain("control")]
    return Experiment(
        f"multicall-{work}",
        f"Multi-calls: {_WORKS[work]}",
        sides,
        [_time(PLAIN), _time("multi-call"), *gains],
        _GAIN_LABEL,
        point_label=point_label,
    )


def _posting(work: str) -> Experiment:
    def cost(side: str) -> Figure:
        return Figure(
            f"{side}, caller's ns",
            lambda turn: turn[side].wall - turn[side].waiting,
            has_quartiles=side == ASYNC,
            is_drawn=True,
        )

    def throughput(side: str) -> Figure:
        return Figure(f"{side}, calls/µs", lambda turn: 1e3 / turn[side].wall, ".2f")

    names = (PLAIN, ASYNC, SQPOLL)
    return Experiment(
        f"posting-{work}",
        f"Posting and collecting: {_WORKS[work]}",
        lambda depth: _on_two_cores(_plain(work, depth)),
        [*map(cost, names), *map(throughput, names)],
        "The caller's ns per call, without waiting",
        point_label="Depth",
        traced=names,
    )


def _overlap(name: str, work: str) -> Experiment:
    plain = replace(_plain(work, 1), driver="overlap")

    def sides(depth: int) -> Mapping[str, Side]:
        steps = calibration.steps_as_long_as_a_call(plain)
        return _on_two_cores(replace(plain, size=depth, steps=steps))

    def cpu(side: str) -> Figure:
        return Figure(f"{side}, CPU over plain", lambda t: t[side].cpu / t[PLAIN].cpu, ".2f")

    share = Figure("of it computing", lambda t: t[PLAIN].undisturbed / t[PLAIN].wall, ".0%")
    ferry = [_time(ASYNC), _gain(ASYNC, is_main=True), cpu(ASYNC)]
    return Experiment(
        f"overlap-{name}",
        f"Computing and writing in equal parts: {_WORKS[work]}",
        sides,
        [_time(PLAIN), share, *ferry, _gain(SQPOLL), cpu(SQPOLL)],
        _GAIN_LABEL,
        point_label="Depth",
    )


def break_even(plain: float, ring: float, crossing: float, size: int) -> float | None:
    """The cost of a crossing at which plain calls and batches of `size` take the same time.

    A plain call pays all of a rise in that cost, and a call in a batch only its share.
    """
    return max(0, crossing + (ring - plain) * size / (size - 1)) if size > 1 else None


def _ring(work: str) -> Experiment:
    def sides(size: int) -> Mapping[str, Side]:
        plain = _plain(work, size)
        ring = replace(plain, way="liburing")
        return {PLAIN: plain, LIBURING: ring, "crossing": _plain("empty", size)}

    def saved(turn: Turn) -> float:
        return 1 - turn[LIBURING].wall / turn[PLAIN].wall

    def wins_above(turn: Turn) -> float | None:
        ring = turn[LIBURING]
        return break_even(turn[PLAIN].wall, ring.wall, turn["crossing"].wall, ring.size)

    return Experiment(
        f"ring-{work}",
        f"The ring: {_WORKS[work]}",
        sides,
        [
            replace(_time(PLAIN), is_drawn=True),
            replace(_time(LIBURING), is_drawn=True),
            Figure("saved", saved, ".0%"),
            _time("crossing"),
            Figure("the ring wins above, ns", wins_above, has_quartiles=True),
        ],
        "ns per call",
    )


def _flexsc(work: str, call: str, cache: str) -> Experiment:
    def sides(interval: int) -> Mapping[str, Side]:
        plain = Side(
            work,
            driver="disturbed",
            size=_DISTURBED_DEPTH,
            operations=_INSTRUCTIONS_PER_ROUND // interval // _DISTURBED_DEPTH * _DISTURBED_DEPTH,
            steps=round(interval / calibration.instructions_per_step()),
            memory=calibration.cache_bytes(_CACHES[cache]),
        )
        return _on_two_cores(plain)

    def slowdown(side: str) -> Figure:
        def percent(turn: Turn) -> float:
            return 100 * (turn[side].computing / turn[side].undisturbed - 1)

        return Figure(f"{side}, % slower", percent, ".1f", side != SQPOLL, is_drawn=True)

    def with_calls(side: str) -> Figure:
        def percent(turn: Turn) -> float:
            return 100 * (turn[side].wall / turn[side].undisturbed - 1)

        return Figure(f"{side}, % with the calls", percent, ".1f")

    names = (PLAIN, ASYNC, SQPOLL)
    undisturbed = Figure("undisturbed, ns", lambda turn: turn[PLAIN].undisturbed)
    return Experiment(
        f"flexsc-{call}-{cache}",
        f"A computation that fills the {cache.upper()} cache, and makes {call} calls",
        sides,
        [undisturbed, *map(slowdown, names), *map(with_calls, names)],
        "How much the computation itself slows, %",
        _INTERVALS,
        "Instructions between calls",
    )


EXPERIMENTS = [
    *map(_segments, ("writes", "two-files", "udp")),
    *map(_posting, ("empty", "reads")),
    _overlap("small", "pwrites"),
    _overlap("4k", "blocks"),
    *map(_multicalls, ("empty", "reads", "writes", "seeks")),
    _multicalls("copy", "loop", "Blocks in the file"),
    *map(_ring, ("empty", "reads", "writes", "udp")),
    *(
        _flexsc(work, call, cache)
        for work, call in (("empty", "empty"), ("pwrites", "write"))
        for cache in _CACHES
    ),
]
