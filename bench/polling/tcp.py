"""An HTTP server on lwIP: interrupts, two kinds of helper thread, and a plain loop."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from bench.markdown import markdown_table
from bench.polling.plan import EXAMPLES, LIGHT_LOAD, Plan, rounds_for
from bench.polling.tcp_network import FORMS, Figures, Network, Wrk, serving
from bench.spread import spread
from bench.table import with_quartiles

HELPERS = ["yielding", "sleeping"]
CONNECTIONS = 64
BUSY_CONNECTIONS = 4
CHEAP_PER_SECOND = 500

Turns = Mapping[str, Sequence[Figures]]


def _in_each_form(plan: Plan, measure: Callable[[Network, float], Figures]) -> Turns:
    def run(form: str) -> Figures:
        # A server of its own each time, since an idle one would still poll on the core.
        with serving(EXAMPLES, form) as network:
            return measure(network, plan.seconds / 2)  # half saturated, and half under light load

    return plan.alternate({form: partial(run, form) for form in FORMS})


def _work_path(work_us: float) -> str:
    return f"/work/{rounds_for(work_us)}"


def _saturated(work_us: float, network: Network, seconds: float) -> Figures:
    return Wrk(network, _work_path(work_us), CONNECTIONS).measure(seconds)


def _paced(work_us: float, rate: float, network: Network, seconds: float) -> Figures:
    return Wrk(network, _work_path(work_us), rate=rate).measure(seconds)


def _cheap_beside(work_us: float, network: Network, seconds: float) -> Figures:
    with Wrk(network, _work_path(work_us), BUSY_CONNECTIONS):
        return Wrk(network, "/bytes/64", rate=CHEAP_PER_SECOND).measure(seconds)


def _median(runs: Sequence[Figures], figure: str) -> float:
    return spread([getattr(run, figure) for run in runs])["median"]


def _latencies(turns: Turns) -> list[str]:
    return [
        f"{_median(turns[form], 'p50_us'):,.0f} / {_median(turns[form], 'p99_us'):,.0f}"
        for form in FORMS
    ]


def _latencies_and_rate(turns: Turns) -> list[str]:
    slowest = min(_median(runs, "per_second") for runs in turns.values())
    return [*_latencies(turns), f"{slowest:,.0f}"]


def _throughputs(turns: Turns) -> list[str]:
    rates = {form: _median(turns[form], "per_second") for form in FORMS}
    pairs = zip(turns["interrupts"], turns[max(HELPERS, key=rates.__getitem__)], strict=True)
    ratio = spread([ours.per_second / helper.per_second for ours, helper in pairs])
    return [
        *(f"{rate:,.0f}" for rate in rates.values()),
        with_quartiles(ratio, between=" to "),
    ]


def _table(
    title: str, rows: Mapping[float, Turns], cells: Callable[[Turns], list[str]], *more: str
) -> str:
    headings = ["Work, µs", *map(str.capitalize, FORMS), *more]
    body = [[f"{work_us:,g}", *cells(turns)] for work_us, turns in rows.items()]
    return f"{title}:\n\n{markdown_table(headings, body)}"


def report(plan: Plan) -> str:
    saturated, light, cheap = {}, {}, {}
    for work_us in plan.work_us:
        saturated[work_us] = _in_each_form(plan, partial(_saturated, work_us))
        capacity = max(_median(runs, "per_second") for runs in saturated[work_us].values())
        light[work_us] = _in_each_form(plan, partial(_paced, work_us, LIGHT_LOAD * capacity))
    for work_us in (max(plan.work_us), 10 * max(plan.work_us)):
        cheap[work_us] = _in_each_form(plan, partial(_cheap_beside, work_us))
    ratio = "Interrupts over the better helper"
    tables = [
        _table(f"Requests a second, {CONNECTIONS} connections", saturated, _throughputs, ratio),
        _table("p50 / p99 in µs, in the same runs", saturated, _latencies),
        _table(
            f"p50 / p99 in µs, at {LIGHT_LOAD:.0%} of capacity",
            light,
            _latencies_and_rate,
            "Least rate reached",
        ),
        _table(
            f"p50 / p99 in µs of a cheap request, beside {BUSY_CONNECTIONS} connections with work",
            cheap,
            _latencies,
        ),
    ]
    return "\n\n".join(["## HTTP on a user-level TCP stack", *tables])
