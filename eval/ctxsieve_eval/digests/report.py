"""The tables of `digest` and `scenarios`."""

from collections.abc import Collection
from statistics import fmean

from ctxsieve_eval.digests.failures import Score
from ctxsieve_eval.digests.scenarios import Outcome, Routes
from ctxsieve_eval.search.report import Grid


def of_failures(suite: str, split: str, budget: int, scores: dict[str, Score]) -> Grid:
    runs = next(iter(scores.values()))["runs"]
    return Grid(
        f"{suite}, {split}: {runs} failed runs, within {budget:,} B",
        ["Method", "Facts shown", "Runs with every fact", "Median bytes"],
        [
            [method, f"{s['shown']:.1%}", f"{s['complete']:.0%}", f"{s['median_bytes']:,.0f}"]
            for method, s in scores.items()
        ],
    )


def of_scenarios(product: str, routes: Routes) -> Grid:
    inputs = next(iter(routes.values()))
    rows = [
        [name, f"{inputs[name]['raw_bytes']:,}", *(_cell([by[name]]) for by in routes.values())]
        for name in inputs
    ]
    raw = sum(outcome["raw_bytes"] for outcome in inputs.values())
    rows.append(["all bytes", f"{raw:,}", *(_cell(by.values()) for by in routes.values())])
    means = (fmean(_reduction([outcome]) for outcome in by.values()) for by in routes.values())
    rows.append(["mean of scenarios", "", *(f"{mean:.1%}" for mean in means)])
    return Grid(f"{product}: reduction, and answers found", ["Scenario", "Bytes", *routes], rows)


def _cell(outcomes: Collection[Outcome]) -> str:
    answered = sum(outcome["answered"] for outcome in outcomes)
    found = f"{answered}/{len(outcomes)}" if len(outcomes) > 1 else "yes" if answered else "NO"
    return f"{_reduction(outcomes):.1%} {found}"


def _reduction(outcomes: Collection[Outcome]) -> float:
    return 1 - sum(o["reply_bytes"] for o in outcomes) / sum(o["raw_bytes"] for o in outcomes)
