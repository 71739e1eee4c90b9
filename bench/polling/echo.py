"""A program that computes, and meanwhile answers an echo socket on the same core."""

from functools import partial

from bench.cores import LOAD_CORE, SERVER_CORE
from bench.markdown import markdown_table
from bench.polling.figures import Figures, figures_of, median_of, median_ratio
from bench.polling.plan import LIGHT_LOAD, Plan, rounds_for

WAYS = {
    "interrupts": "Interrupts",
    "filtered": "...without io_uring",
    "thread": "Second thread",
    "timer-50": "Timer, 50 µs",
    "timer-500": "Timer, 500 µs",
    "polling": "Polling, no job",
}
QUIET_RATES = [1000, 4000]


def _run(plan: Plan, way: str, rate: float, rounds: int) -> Figures:
    job = "none" if way == "polling" else "tree"
    arguments = (way, job, plan.seconds, SERVER_CORE, LOAD_CORE, rate, rounds)
    return figures_of("computing-echo", way in ("interrupts", "filtered"), *arguments)


def _row(plan: Plan, work: float, load: str, rate: float) -> list[str]:
    turns = plan.alternate(
        {way: partial(_run, plan, way, rate, rounds_for(work)) for way in ("alone", *WAYS)}
    )
    cells = [
        f"{1 - median_ratio(turns[way], turns['alone'], 'job'):.1%};"
        f" {median_of(turns[way], 'p50') / 1000:,.0f} / {median_of(turns[way], 'p99') / 1000:,.0f}"
        for way in WAYS
    ]
    return [f"{work:g}", f"{rate:,.0f}{load}", *cells]


def report(plan: Plan) -> str:
    rows = [_row(plan, 0, "", rate) for rate in QUIET_RATES]
    for work in plan.work_us:
        capacity = _run(plan, "polling", 0, rounds_for(work))["rate"]
        rows.append(_row(plan, work, " (light)", capacity * LIGHT_LOAD))
    table = markdown_table(["Work, µs", "Requests a second", *WAYS.values()], rows)
    return f"An echo server that computes: the speed that it loses; p50 / p99 in µs.\n\n{table}"
