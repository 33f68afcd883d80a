"""Writes a comparison out: terminal tables, JSON, TREC files and HTML pages."""

import io
import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure as Plot
from rich.console import Console
from rich.markup import escape
from rich.table import Table

from ctxsieve_eval.search.comparison import PER_QUERY, Comparison, file_stem
from ctxsieve_eval.search.scoring import ALL, Outcome
from ctxsieve_eval.search.systems import ANSWERED, BUDGETS, LOSSES
from ctxsieve_eval.search.tables import Grid as Grid
from ctxsieve_eval.search.tables import Tables

_GREY = "#808890"  # This is readable on a light page and on a dark one.
_MOST_CURVES = 6


def show(grids: list[Grid]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 240
    for title, columns, rows in grids:
        table = Table(*map(escape, columns), title=escape(title), box=None, title_justify="left")
        for row in rows:
            table.add_row(*map(escape, row))
        console.print(table, "")


def publish(comparison: Comparison, baseline: str, about: Mapping[str, Any], out: Path) -> Tables:
    """Print the tables and the result, and write all the files into `out`."""
    tables = Tables(comparison, baseline)
    for folder in ("runs", "misses"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    figures = defaultdict(list)
    for figure in tables.figures.values():
        figures[figure.suite].append(figure._asdict())
    results = {**about, "baseline": baseline, "systems": comparison.systems, "figures": figures}
    (out / "results.json").write_text(json.dumps(results, indent=1), "utf-8")
    per_query = (json.dumps(outcome._asdict()) + "\n" for outcome in comparison.outcomes)
    (out / PER_QUERY).write_text("".join(per_query), "utf-8")
    for name, lines in comparison.trec_files.items():
        (out / "runs" / name).write_text("\n".join([*lines, ""]), "utf-8", "replace")
    _write_pages(comparison, tables, about, out)
    show([grid for suite in comparison.suites for grid in tables.of_suite(suite)])
    print(*tables.result(), f"Report: {out / 'report.html'}", sep="\n")
    return tables


def _write_pages(
    comparison: Comparison, tables: Tables, about: Mapping[str, Any], out: Path
) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    pages.globals |= {"tables": tables, "losses": LOSSES, "file_stem": file_stem}
    missed: dict[tuple[str, str], list[Outcome]] = defaultdict(list)
    found = set()
    for outcome in comparison.outcomes:
        if outcome.scores.get(ANSWERED) == 0:
            missed[outcome.suite, outcome.system].append(outcome)
        elif outcome.system == tables.baseline:
            found.add((outcome.suite, outcome.id))
    counts = {}
    for (suite, system), misses in missed.items():
        by_baseline = {miss.id for miss in misses if (suite, miss.id) in found}
        counts[suite, system] = len(misses), Counter(m.lost for m in misses), len(by_baseline)
        misses.sort(key=lambda miss: miss.id not in by_baseline)
        page = pages.get_template("misses.html").render(misses=misses, by_baseline=by_baseline)
        (out / "misses" / f"{file_stem(suite, system)}.html").write_text(page, "utf-8", "replace")
    page = pages.get_template("report.html").render(
        about=about,
        comparison=comparison,
        counts=counts,
        default_bytes=BUDGETS[ANSWERED],
        plots={suite: _plot(tables, suite, about.get("swept")) for suite in comparison.suites},
    )
    (out / "report.html").write_text(page, "utf-8", "replace")


def _plot(tables: Tables, suite: str, swept: str | None) -> str:
    """The headline measure against a swept setting, or else answers against bytes, as SVG."""
    for part in ("text", "xtick", "ytick"):
        matplotlib.rc(part, color=_GREY)
    matplotlib.rc("text", parse_math=False)
    matplotlib.rc("axes", edgecolor=_GREY, labelcolor=_GREY)
    matplotlib.rc("svg", hashsalt="ctxsieve", fonttype="none")
    plot = Plot(figsize=(5, 3.6), layout="constrained")
    axes = plot.subplots()
    if swept and (base := tables.headline(suite, tables.baseline)):
        rows = (s for s in tables.systems if s.startswith(f"{swept}="))
        points = list(filter(None, (tables.headline(suite, system) for system in rows)))
        values = [point.system.partition("=")[2] for point in points]
        errors = [((point.high or 0) - (point.low or 0)) / 2 for point in points]
        means, label = [point.mean for point in points], "95% interval of the lead"
        axes.errorbar(values, means, errors, marker="o", capsize=3, label=label)
        axes.axhline(base.mean, color=_GREY, linestyle="--", label=tables.baseline)
        axes.set(xlabel=swept, ylabel=base.measure)
    else:
        main = [s for s in tables.systems if not s.startswith(("only-", "hybrid-"))]
        budgets = sorted(BUDGETS, key=BUDGETS.__getitem__)
        for system in (main or tables.systems)[:_MOST_CURVES]:
            curve = filter(None, (tables.figures.get((suite, system, ALL, m)) for m in budgets))
            shares = {BUDGETS[figure.measure]: 100 * figure.mean for figure in curve}
            axes.plot(list(shares), list(shares.values()), marker="o", label=system)
        axes.set(xlabel="bytes allowed for the reply", ylabel="queries answered, %", ylim=(0, 102))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    plot.legend(loc="outside lower center", frameon=False, ncols=2)
    svg = io.StringIO()
    undated = dict.fromkeys(("Date", "Creator", "Type", "Format"))
    plot.savefig(svg, format="svg", transparent=True, metadata=undated)
    return svg.getvalue()[svg.getvalue().index("<svg") :]
