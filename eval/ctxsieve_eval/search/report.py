"""Writes comparisons out: terminal tables, JSON, TREC runs and one HTML page."""

import io
import json
from pathlib import Path
from typing import NamedTuple

import jinja2
import matplotlib
from matplotlib.figure import Figure as Plot
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.scoring import ADMITS, ALL, RANK_MEASURES, WITHIN, Figure

_WORST_MISSES = 15


class Grid(NamedTuple):
    title: str
    columns: list[str]
    rows: list[list[str]]


def grids(comparison: Comparison) -> list[Grid]:
    figures = {(f.system, f.group, f.measure): f for f in comparison.figures}
    name, headline = comparison.suite.name, comparison.headline

    def cell(system: str, group: str, measure: str) -> str:
        figure = figures.get((system, group, measure))
        if not figure and group != ALL:  # questions without an answer have a measure of their own
            figure = figures.get((system, group, ADMITS))
        return _format(figure) if figure else "-"

    def lead(system: str) -> str:
        figure = figures.get((system, ALL, headline))
        return f"{figure.low:+.3f} to {figure.high:+.3f}" if figure else "-"

    measures = [*WITHIN.values(), *RANK_MEASURES, "reply bytes"]
    found = [
        Grid(
            f"{name}: {len(comparison.suite.questions)} queries",
            ["system", *measures, f"{headline}, lead over {comparison.baseline} (95%)"],
            [[s, *(cell(s, ALL, m) for m in measures), lead(s)] for s in comparison.scores],
        )
    ]
    for prefix in ("kind", "type"):
        groups = list(
            dict.fromkeys(f.group for f in comparison.figures if f.group.startswith(prefix))
        )
        rows = [[s, *(cell(s, group, headline) for group in groups)] for s in comparison.scores]
        if groups:
            columns = ["system", *(group.removeprefix(f"{prefix}: ") for group in groups)]
            found.append(Grid(f"{name}: {headline}, by {prefix}", columns, rows))
    return found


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
    sections = [{"grids": grids(c), "plot": _plot(c), "misses": _misses(c)} for c in comparisons]
    page = pages.get_template("report.html").render(
        about=about, overview=means_across(comparisons), sections=sections
    )
    (folder / "report.html").write_text(page, "utf-8")


def _format(figure: Figure) -> str:
    if figure.measure in RANK_MEASURES:
        return f"{figure.mean:.3f}"
    return f"{figure.mean:.0f}" if figure.measure == "reply bytes" else f"{figure.mean:.1%}"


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
    plot = Plot(figsize=(6.4, 3.4), layout="constrained")
    axes = plot.subplots()
    means = {(f.system, f.measure): f.mean for f in comparison.figures if f.group == ALL}
    main = [s for s in comparison.scores if not s.startswith(("only-", "hybrid-less-"))]
    for system in main or comparison.scores:
        shares = [100 * means.get((system, measure), 0) for measure in WITHIN.values()]
        axes.plot([f"{budget:,}" for budget in WITHIN], shares, marker="o", label=system)
    axes.set(xlabel="bytes of the reply read", ylabel="queries answered, %", ylim=(0, 100))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="lower right", frameon=False, ncols=2)
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "ctxsieve", "svg.fonttype": "none"}):
        plot.savefig(
            svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
        )
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _misses(comparison: Comparison) -> list[dict[str, object]]:
    """What our best system missed; first what the most other systems found."""
    system = "hybrid" if "hybrid" in comparison.scores else comparison.baseline
    measure = WITHIN[2000]
    missed = [
        q for q in comparison.suite.questions if comparison.scores[system][q.id].get(measure) == 0
    ]
    missed.sort(key=lambda q: -sum(scores[q.id][measure] for scores in comparison.scores.values()))
    return [
        {"question": question, "reply": comparison.answers[system][question.id].reply}
        for question in missed[:_WORST_MISSES]
    ]
