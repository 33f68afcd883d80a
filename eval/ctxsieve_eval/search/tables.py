"""Words a comparison's figures, as sentences and tables for the terminal and the report."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.scoring import (
    ADMITS,
    ALL,
    BYTES,
    FALSE_ALARM,
    QUALITIES,
    RANK_MEASURES,
    Figure,
    summarise,
)
from ctxsieve_eval.search.systems import DEFAULT

_SIGNIFICANT = 0.05


class Grid(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


class Tables:
    def __init__(self, comparison: Comparison, baseline: str) -> None:
        self.baseline = baseline
        self.systems = list(comparison.systems)
        self.headlines = {o.suite: comparison.headline or o.headline for o in comparison.outcomes}
        self.figures = {figure[:4]: figure for figure in summarise(comparison.outcomes, baseline)}

    def headline(self, suite: str, system: str, group: str = ALL) -> Figure | None:
        """Questions without an answer have a measure of their own."""
        unanswerable = self.figures.get((suite, system, group, ADMITS))
        return self.figures.get((suite, system, group, self.headlines[suite]), unanswerable)

    def leads(self, system: str) -> list[Figure]:
        figures = (self.headline(suite, system) for suite in self.headlines)
        return [figure for figure in figures if figure and figure.lead is not None]

    def result(self) -> list[str]:
        """The result for the default, or if that is the baseline, for the best other system."""
        rivals = [s for s in self.systems if s != self.baseline and self.leads(s)]
        if not rivals:
            alone = self.leads(self.baseline)
            return [f"On {f.suite}, {f.system} scores {_value(f)} ({f.measure})." for f in alone]
        best = max(rivals, key=lambda system: fmean(f.lead or 0 for f in self.leads(system)))
        figures = self.leads(system := DEFAULT if DEFAULT in rivals else best)
        sentences = [
            f"On {f.suite}, {system} is {standing(f)} {self.baseline}: {_value(f)} against"
            f" {_value(self.headline(f.suite, self.baseline))} ({f.measure}, n = {f.questions})."
            for f in figures
        ]
        if len(figures) > 1:
            standings = list(map(standing, figures))
            ahead, behind = standings.count("better than"), standings.count("worse than")
            overall = f"{system} is better than {self.baseline} on {ahead} of {len(figures)} suites"
            sentences.insert(0, f"{overall}, and worse on {behind or 'none'}.")
        for own in figures:
            every = filter(None, (self.headline(own.suite, other) for other in rivals))
            if (top := max(every, key=lambda figure: figure.mean)).mean > own.mean:
                sentences.append(f"On {top.suite}, {top.system} scores higher: {_value(top)}.")
        return sentences

    def of_suite(self, suite: str) -> list[Grid]:
        headline, lead = self.headlines[suite], f"lead over {self.baseline} in points (95%)"
        systems = [system for system in self.systems if self.headline(suite, system)]
        measures = [m for m in (*QUALITIES, FALSE_ALARM, BYTES) if m != headline]
        rows = []
        for system in systems:
            figure = self.headline(suite, system)
            others = (self.figures.get((suite, system, ALL, measure)) for measure in measures)
            rows.append([system, _value(figure), _lead(figure), _p(figure), *map(_value, others)])
        grids = [Grid(suite, ["system", headline, lead, "p", *measures], rows)]

        def by_group(field: str, title: str, cell: Callable[[Figure | None], str]) -> None:
            groups = sorted(
                {g for s, _, g, _ in self.figures if s == suite and g.startswith(field)}
            )
            counted = filter(None, (self.headline(suite, systems[0], group) for group in groups))
            columns = {f.group: f"{f.group.partition(': ')[2]} ({f.questions})" for f in counted}
            rows = [[s, *(cell(self.headline(suite, s, g)) for g in columns)] for s in systems]
            if len(columns) > 1:
                grids.append(
                    Grid(f"{suite}, by {field}: {title}", ["system", *columns.values()], rows)
                )

        for field in ("kind", "text", "type"):
            by_group(field, headline, _value)
            if field != "type" and len(systems) > 1:
                by_group(field, lead, _lead)
        return grids


def standing(figure: Figure) -> str:
    """How a system stands to the baseline, allowing for chance."""
    if figure.lead and figure.p is not None and figure.p < _SIGNIFICANT:
        return "better than" if figure.lead > 0 else "worse than"
    return "not clearly different from"


def _value(figure: Figure | None) -> str:
    if not figure:
        return "-"
    if figure.measure in RANK_MEASURES:
        return f"{figure.mean:.3f}"
    return f"{figure.mean:,.0f}" if figure.measure == BYTES else f"{figure.mean:.1%}"


def _lead(figure: Figure | None) -> str:
    if not figure or figure.lead is None:
        return "-"
    if figure.low is None or figure.high is None:
        return f"{100 * figure.lead:+.1f}"
    return f"{100 * figure.lead:+.1f} ({100 * figure.low:+.1f} to {100 * figure.high:+.1f})"


def _p(figure: Figure | None) -> str:
    if not figure or figure.p is None:
        return "-"
    return "<0.001" if figure.p < 0.001 else f"{figure.p:.3f}"
