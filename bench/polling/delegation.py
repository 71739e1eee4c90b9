"""<ferry/delegate.h> with each kind of owner, beside locks."""

from functools import partial

from bench.cores import LOAD_CORE, SERVER_CORE
from bench.markdown import markdown_table
from bench.polling.figures import Figures, figures_of, median_of, median_ratio
from bench.polling.plan import LIGHT_LOAD, Plan, rounds_for

STRUCTURES = ["counter", "queue", "hash"]
WAYS = ["mutex", "spin", "ownerless", "dedicated", "hosted"]
# Its runs are many, and steady.
TIME_SHARE = 0.25


def _run(plan: Plan, way: str, structure: str, *load: object) -> Figures:
    where = (plan.seconds * TIME_SHARE, SERVER_CORE, LOAD_CORE)
    return figures_of("delegation", way == "hosted", way, structure, *where, *load)


def _full_load(plan: Plan) -> tuple[str, dict[float, float]]:
    """And the dedicated owner's capacity with the hash table, for each amount of work."""
    rows = []
    capacities = {}
    for structure in STRUCTURES:
        for work in plan.work_us:
            load = (structure, "full", rounds_for(work))
            turns = plan.alternate({way: partial(_run, plan, way, *load) for way in WAYS})
            capacities[work] = median_of(turns["dedicated"], "rate")
            rates = [f"{median_of(turns[way], 'rate') / 1000:,.1f}" for way in WAYS]
            gains = [
                median_ratio(turns["hosted"], turns[way], "rate")
                for way in ("dedicated", "mutex", "spin")
            ]
            rows.append([structure, f"{work:g}", *rates, *(f"{gain:.2f}" for gain in gains)])
    headings = [
        "Structure",
        "Work, µs",
        *map(str.title, WAYS),
        "Hosted / dedicated",
        "/ mutex",
        "/ spin",
    ]
    return markdown_table(headings, rows), capacities


def _paced_row(plan: Plan, label: str, rate: float) -> list[str]:
    forms = {"dedicated": partial(_run, plan, "dedicated", "hash", "paced", rate, "loop")}
    for job in ("loop", "tree"):
        # A lock takes nothing from a job that does not use it.
        for way in ("spin", "hosted"):
            forms[f"{way} {job}"] = partial(_run, plan, way, "hash", "paced", rate, job)
    turns = plan.alternate(forms)
    speeds = [
        median_ratio(turns[f"hosted {job}"], turns[f"spin {job}"], "job")
        for job in ("loop", "tree")
    ]
    latencies = [
        f"{median_of(turns[form], 'p50'):,.0f} / {median_of(turns[form], 'p99'):,.0f}"
        if rate
        else ""
        for form in ("hosted tree", "dedicated")
    ]
    return [label, f"{rate:,.0f}", *(f"{speed:.1%}" for speed in speeds), *latencies]


def report(plan: Plan) -> str:
    full, capacities = _full_load(plan)
    rows = [_paced_row(plan, "idle", 0)]
    rows += [_paced_row(plan, f"{work:g}", rate * LIGHT_LOAD) for work, rate in capacities.items()]
    headings = [
        "Work, µs",
        "Calls a second",
        "Host's speed, loop",
        "Tree",
        "Hosted p50 / p99, ns",
        "Dedicated",
    ]
    return (
        f"Delegation on two cores, in thousands of operations a second:\n\n{full}\n\n"
        f"The hash table at a tenth of the dedicated owner's capacity, while the host computes:\n\n"
        f"{markdown_table(headings, rows)}"
    )
