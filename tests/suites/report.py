"""Prints what a suite showed."""

from collections import Counter
from collections.abc import Iterable

from . import counters
from .runner import Result
from .suite import PASS, SKIP
from .verdict import Comparison, Verdict

MOST_NAMES = 20
ENGINE_COUNTERS = ("sends_joined", "sends_batched", "sends_posted")


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())


def print_counts(title: str, results: Iterable[Result]) -> None:
    print(f"  {title}: {tally(outcome for result in results for outcome in result.outcomes)}")


def print_calls(results: Iterable[Result]) -> None:
    counts: Counter[str] = Counter()
    for evidence in {result.output: result.evidence for result in results}.values():
        counts.update(evidence.counts)
    fast = counters.fast_calls(counts)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in fast.items())
    print(f"    {counts['calls']:,} calls, {sum(fast.values()):,} on a fast path: {kinds}")
    print("    " + ", ".join(f"{counts[name]:,} {name}" for name in ENGINE_COUNTERS))


def print_left_out(reasons: dict[str, str]) -> None:
    for reason in sorted(set(reasons.values())):
        tests = [test for test in reasons if reasons[test] == reason]
        names = " ".join(tests) if len(tests) <= MOST_NAMES else f"{tests[0]} and the like"
        print(f"  {len(tests)} left out ({reason}): {names}")


def history(runs: list[Result]) -> str:
    return " | ".join(tally(run.outcomes) for run in runs)


def print_failing(native: dict[str, Result]) -> None:
    if failing := [test for test, each in native.items() if set(each.outcomes) - {PASS, SKIP}]:
        print(f"    failing natively, in whole or part: {' '.join(failing)}")


def print_verdicts(comparisons: dict[str, Comparison], known: dict[str, str]) -> None:
    print(f"    tests: {tally(each.verdict().value for each in comparisons.values())}")
    for test, each in comparisons.items():
        verdict = each.verdict()
        if verdict == Verdict.SAME:
            continue
        print(f"    {test}: {verdict.value}")
        print(f"      natively: {history(each.native)}")
        print(f"      under Ferry: {history(each.ferry)}")
        for obstacle in each.ferry[-1].evidence.obstacles:
            print(f"      {obstacle}")
        print(f"      known: {known[test]}" if test in known else f"      {each.ferry[0].output}")
