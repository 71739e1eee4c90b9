"""The equivalent of Shenango's I/O kernel: on a core of its own, and inside a batch job."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from statistics import median

from bench.command_line import require_built
from bench.markdown import markdown_table
from bench.polling.plan import EXAMPLES, LIGHT_LOAD, Plan, rounds_for
from bench.tools import output_of

PROGRAM_OF = {
    "dedicated": EXAMPLES / "dispatcher-plain",
    "interrupts": EXAMPLES / "dispatcher",
    "alone": EXAMPLES / "dispatcher-plain",
}
FORMS = ("dedicated", "interrupts")
HEAVY_LOAD = 0.7  # of capacity
OVERLOAD = 2  # of what the work alone would allow
LEAST_REQUEST_US = 0.02  # so that a request without work is offered at a finite rate
# A speed settles sooner than a latency's tail, so runs that only give a speed are shorter.
SHORT_RUN = 0.25

Figures = dict[str, float]
Runs = Mapping[str, Sequence[Figures]]


def _run(form: str, **options: float | str) -> Figures:
    words = [f"--{name}={value}" for name, value in options.items()]
    lines = output_of(str(PROGRAM_OF[form]), *words, form).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def _capacities(plan: Plan, work_us: float) -> dict[str, list[float]]:
    """Replies a second, while requests come faster than they can be answered."""
    rate = OVERLOAD * 1e6 / max(work_us, LEAST_REQUEST_US)
    seconds = SHORT_RUN * plan.seconds / OVERLOAD
    flood = partial(_run, work=rounds_for(work_us), rate=rate, seconds=seconds)
    runs = plan.alternate({form: partial(flood, form) for form in FORMS})
    return {
        form: [run["replies"] / run["last_reply_seconds"] for run in runs[form]] for form in FORMS
    }


def _paced_runs(plan: Plan, work_us: float, rate: float) -> Runs:
    paced = partial(_run, work=rounds_for(work_us), rate=rate, seconds=plan.seconds)
    short = SHORT_RUN * plan.seconds
    return plan.alternate(
        {
            "dedicated": partial(paced, "dedicated"),
            "interrupts": partial(paced, "interrupts", batch="sort"),
            "sort alone": partial(_run, "alone", batch="sort", seconds=short),
            "hash": partial(paced, "interrupts", batch="hash", seconds=short),
            "hash alone": partial(_run, "alone", batch="hash", seconds=short),
        }
    )


def _median_ratio(these: Iterable[float], those: Iterable[float]) -> float:
    return median(this / that for this, that in zip(these, those, strict=True))


def _capacity_row(work_us: float, capacities: Mapping[str, Sequence[float]]) -> list[str]:
    return [
        f"{work_us:g}",
        *(f"{median(capacities[form]):,.0f}" for form in FORMS),
        f"{_median_ratio(capacities['interrupts'], capacities['dedicated']):.2f}",
    ]


def _paced_row(work_us: float, rate: float, runs: Runs) -> list[str]:
    def series(name: str, figure: str) -> list[float]:
        return [run[figure] for run in runs[name]]

    def batch_speed(hosting: str, alone: str) -> str:
        speeds = (series(name, "batch_passes_per_second") for name in (hosting, alone))
        return f"{_median_ratio(*speeds):.0%}"

    def both(figure: str, style: str) -> str:
        return " → ".join(format(median(series(form, figure)), style) for form in FORMS)

    medians = zip(series("interrupts", "p50_us"), series("dedicated", "p50_us"), strict=True)
    grants = (median(run["grants"] / run["seconds"] for run in runs[form]) for form in FORMS)
    return [
        f"{work_us:g}",
        f"{rate:,.0f}",
        batch_speed("interrupts", "sort alone"),
        batch_speed("hash", "hash alone"),
        both("p50_us", ",.1f"),
        f"{median(hosted - dedicated for hosted, dedicated in medians):+.1f}",
        both("p99_us", ",.0f"),
        " → ".join(f"{count:,.0f}" for count in grants),
        both("worker_core_share", ".0%"),
    ]


def _paced_table(plan: Plan, load: float, capacities: Mapping[float, float]) -> str:
    headings = ["Work, µs", "Requests/s", "Sort", "Hash", "p50, µs", "Added", "p99, µs"]
    rows = [
        _paced_row(work_us, load * capacity, _paced_runs(plan, work_us, load * capacity))
        for work_us, capacity in capacities.items()
    ]
    table = markdown_table([*headings, "Grants/s", "Core held"], rows)
    return f"At {load:.0%} of the dedicated form's capacity:\n\n{table}"


def report(plan: Plan) -> str:
    require_built("bench-polling", *PROGRAM_OF.values())
    capacities = {work_us: _capacities(plan, work_us) for work_us in plan.work_us}
    dedicated = {work_us: median(of["dedicated"]) for work_us, of in capacities.items()}
    return "\n\n".join(
        [
            "Dispatcher. Capacity, in requests a second:",
            markdown_table(
                ["Work, µs", "Dedicated", "Interrupts", "Ratio"],
                [_capacity_row(*item) for item in capacities.items()],
            ),
            "Pairs are dedicated → interrupts. Sort and Hash are the batch job's speed over its"
            " speed alone without probes; a dedicated dispatcher leaves it none.",
            *(_paced_table(plan, load, dedicated) for load in (LIGHT_LOAD, HEAVY_LOAD)),
        ]
    )
