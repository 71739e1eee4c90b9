"""How many steps of the probe's computation stand for a time, or for a number of instructions."""

import functools
from dataclasses import replace

from bench.api.probe import Side, started
from bench.errors import BenchError
from bench.paths import API_PROBE
from bench.tools import output_of

_FIRST_GUESS = 200
_CORRECTIONS = 3
_ROUNDS = 15


@functools.cache
def instructions_per_step() -> float:
    return float(output_of(str(API_PROBE), "instructions"))


@functools.cache
def cache_bytes(name: str) -> int:
    size = output_of("getconf", name)
    if not size.isdecimal() or int(size) == 0:
        raise BenchError(f"getconf does not know {name}")
    return int(size)


@functools.cache
def steps_as_long_as_a_call(side: Side) -> int:
    steps = _FIRST_GUESS
    for _ in range(_CORRECTIONS):
        with started(replace(side, steps=steps)) as probe:
            rounds = [probe.run(0) for _ in range(_ROUNDS)]
        # The fastest round is one that nothing interrupted.
        computing = min(each.undisturbed for each in rounds)
        calling = min(each.wall for each in rounds) - computing
        steps = max(1, round(steps * calling / computing))
    return steps
