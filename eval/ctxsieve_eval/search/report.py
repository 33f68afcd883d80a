"""Writes comparisons out: terminal tables, JSON, TREC runs and one HTML page."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib
from matplotlib.figure import Figure as Plot
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.former import CONDITIONS, Question, Suite
from ctxsieve_eval.search.scoring import (
    ADMITS,
    ALL,
    FALSE_ALARM,
    HEADLINE,
    RANK_MEASURES,
    WITHIN,
    Figure,
)

_WORST_MISSES = 15
_MAX_WANTED = 1000  # bytes of a missed document
_GREY = "#808890"  # readable on a light page and on a dark one


class Grid(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


class Misses(NamedTuple):
    system: str
    total: int
    worst: list[tuple[Question, str, str]]
    """Each with what was wanted, and the reply."""


def grids(comparison: Comparison) -> list[Grid]:
    figures = {(f.system, f.group, f.measure): f for f in comparison.figures}
    name, headline, baseline = comparison.suite.name, comparison.headline, comparison.baseline

    def figure(system: str, group: str, measure: str = headline) -> Figure | None:
        """Questions without an answer have a measure of their own."""
        fallback = figures.get((system, group, ADMITS)) if measure == headline else None
        return figures.get((system, group, measure), fallback)

    def by_group(title: str, prefix: str, shown: Callable[[Figure | None], str]) -> list[Grid]:
        groups = list(dict.fromkeys(g for _, g, _ in figures if g.startswith(prefix)))
        counted = (figure(baseline, group) for group in groups)
        columns = [f"{f.group.removeprefix(prefix)} ({f.questions})" for f in counted if f]
        rows = [[s, *(shown(figure(s, group)) for group in groups)] for s in comparison.scores]
        return [Grid(f"{name}: {title}", ["system", *columns], rows)] if groups else []

    measures = [*WITHIN.values(), *RANK_MEASURES, FALSE_ALARM, "reply bytes"]
    answerable = sum(bool(question.answers) for question in comparison.suite.questions)
    lead = f"lead over {baseline} in points (95%)"
    rows = [
        [s, _lead(figure(s, ALL)), *(_value(figure(s, ALL, m)) for m in measures)]
        for s in comparison.scores
    ]
    return [
        Grid(f"{name}: {answerable} queries", ["system", f"{headline}, {lead}", *measures], rows),
        *by_group(f"{headline}, by kind (queries)", "kind: ", _value),
        *by_group(f"{lead}, by kind", "kind: ", _lead),
        *by_group(f"{headline}, by type (queries)", "type: ", _value),
    ]


def means_across(comparisons: list[Comparison]) -> list[Grid]:
    """The BEIR sets side by side, each counting alike."""
    sets = [c for c in comparisons if c.suite.document_ids]
    if len(sets) < 2:
        return []
    rows = []
    for system in sets[0].scores:
        values = [f.mean for c in sets for f in c.figures if f[:3] == (system, ALL, "nDCG@10")]
        rows.append([system, *(f"{value:.3f}" for value in (*values, sum(values) / len(values)))])
    return [Grid("nDCG@10 by set", ["system", *(c.suite.name for c in sets), "mean"], rows)]


def show(tables: list[Grid]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 200
    for title, columns, rows in tables:
        table = Table(*map(escape, columns), title=escape(title), box=None, title_justify="left")
        for row in rows:
            table.add_row(*map(escape, row))
        console.print(table, "")


def write(comparisons: list[Comparison], about: dict[str, object], folder: Path) -> None:
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    figures = {c.suite.name: [figure._asdict() for figure in c.figures] for c in comparisons}
    (folder / "results.json").write_text(
        json.dumps(about | {"figures": figures}, indent=1), "utf-8"
    )
    for comparison in comparisons:
        _write_trec(comparison, folder / "runs")
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    sections = [
        (c.suite.name, _conditions(c.suite), grids(c), _plot(c), _misses(c)) for c in comparisons
    ]
    page = pages.get_template("report.html").render(
        about=about, overview=means_across(comparisons), sections=sections
    )
    (folder / "report.html").write_text(page, "utf-8")


def _value(figure: Figure | None) -> str:
    if not figure:
        return "-"
    if figure.measure in RANK_MEASURES:
        return f"{figure.mean:.3f}"
    return f"{figure.mean:.0f}" if figure.measure == "reply bytes" else f"{figure.mean:.1%}"


def _lead(figure: Figure | None) -> str:
    if not figure:
        return "-"
    lead, low, high = (100 * share for share in (figure.lead, figure.low, figure.high))
    return f"{lead:+.1f} ({low:+.0f} to {high:+.0f})" if low < high else f"{lead:+.1f}"


def _conditions(suite: Suite) -> str:
    size = sum(len(document.text) for document in suite.documents)
    what = "documents" if suite.document_ids else "files"
    asked = "No query names a source." if suite.document_ids else CONDITIONS[suite.task]
    return f"The store holds {len(suite.documents):,} {what} of {size:,} B in all. {asked}"


def _write_trec(comparison: Comparison, folder: Path) -> None:
    suite = comparison.suite
    for system, answers in comparison.answers.items():
        lines = [
            f"{id} Q0 {suite.document_ids.get(name, name)} {rank} {1 / rank:.6f} {system}\n"
            for id, answer in answers.items()
            for rank, name in enumerate(dict.fromkeys(answer.ranking or ()), 1)
        ]
        (folder / f"{suite.name}.{system}.trec").write_text("".join(lines), "utf-8")


def _plot(comparison: Comparison) -> str:
    """The share answered against the bytes read, as SVG."""
    for part in ("text", "xtick", "ytick"):
        matplotlib.rc(part, color=_GREY)
    matplotlib.rc("axes", edgecolor=_GREY, labelcolor=_GREY)
    matplotlib.rc("svg", hashsalt="ctxsieve", fonttype="none")
    plot = Plot(figsize=(4.4, 3.4), layout="constrained")
    axes = plot.subplots()
    means = {(f.system, f.measure): f.mean for f in comparison.figures if f.group == ALL}
    main = [s for s in comparison.scores if not s.startswith(("only-", "hybrid-less-"))]
    for system in main or comparison.scores:
        shares = [100 * means.get((system, measure), 0) for measure in WITHIN.values()]
        axes.plot([f"{budget:,}" for budget in WITHIN], shares, marker="o", label=system)
    axes.set(xlabel="bytes of the reply read", ylabel="queries answered, %", ylim=(0, 100))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    plot.legend(loc="outside lower center", frameon=False, ncols=2)
    svg = io.StringIO()
    undated = dict.fromkeys(("Date", "Creator", "Type", "Format"))
    plot.savefig(svg, format="svg", transparent=True, metadata=undated)
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _misses(comparison: Comparison) -> Misses:
    """What our best system missed; first what the most other systems found."""
    suite = comparison.suite
    system = "hybrid" if "hybrid" in comparison.scores else comparison.baseline
    missed = [q for q in suite.questions if comparison.scores[system][q.id].get(HEADLINE) == 0]
    missed.sort(key=lambda q: -sum(scores[q.id][HEADLINE] for scores in comparison.scores.values()))
    texts = {document.label: document.text for document in suite.documents}

    def wanted(question: Question) -> str:
        if not question.relevant:
            return " … ".join(question.answers[0])
        label = max(question.relevant, key=question.relevant.__getitem__)
        opening = texts[label][:_MAX_WANTED].decode("utf-8", "ignore")
        return f"document {suite.document_ids[label]} ({label} in replies):\n{opening}"

    worst = [(q, wanted(q), comparison.answers[system][q.id].reply) for q in missed[:_WORST_MISSES]]
    return Misses(system, len(missed), worst)
