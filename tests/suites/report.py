"""Prints what a suite showed."""

from collections import Counter
from collections.abc import Iterable

from .runner import Result
from .suite import PASS, SKIP
from .verdict import Comparison, Verdict

MOST_NAMES = 20


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{count} {word}" for word, count in Counter(words).most_common())


def print_counts(title: str, results: Iterable[Result]) -> None:
    print(f"  {title}: {tally(outcome for result in results for outcome in result.outcomes)}")


def print_left_out(reasons: dict[str, str]) -> None:
    for reason in sorted(set(reasons.values())):
        tests = [test for test in reasons if reasons[test] == reason]
        names = " ".join(tests) if len(tests) <= MOST_NAMES else f"{tests[0]} and the like"
        print(f"  {len(tests)} left out ({reason}): {names}")


def history(runs: list[Result]) -> str:
    return " ".join("+".join(run.outcomes) for run in runs)


def print_verdicts(comparisons: dict[str, Comparison], known: dict[str, str]) -> None:
    print(f"  tests: {tally(each.verdict().value for each in comparisons.values())}")
    failing = [
        test
        for test, each in comparisons.items()
        if each.verdict() == Verdict.SAME and set(each.native[0].outcomes) - {PASS, SKIP}
    ]
    if failing:
        print(f"  failing on both sides, which shows nothing: {' '.join(failing)}")
    for test, each in comparisons.items():
        verdict = each.verdict()
        if verdict == Verdict.SAME:
            continue
        print(f"  {test}: {verdict.value}")
        print(f"    natively: {history(each.native)}; under Ferry: {history(each.ferry)}")
        print(f"    known: {known[test]}" if test in known else f"    {each.ferry[0].output}")
