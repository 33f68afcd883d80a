"""The search's quality on our own data, and how an answer is judged."""

import json
from pathlib import Path

import pytest

from ctxsieve_eval.search.comparison import Comparison
from ctxsieve_eval.search.fusions import convex
from ctxsieve_eval.search.loading import load
from ctxsieve_eval.search.outside import grep
from ctxsieve_eval.search.scoring import Outcome, judge, summarise
from ctxsieve_eval.search.suites import Label, Question, Span, Task
from ctxsieve_eval.search.systems import Stores, Variant, variants
from ctxsieve_retrieval import Config

DATASETS = Path(__file__).parents[2] / "datasets"


def test_every_labelled_span_is_on_its_line():
    [suite] = load([DATASETS], "all", tasks=[Task.NAMED])
    lines = {document.label: document.text.decode().split("\n") for document in suite.documents}
    rows = [json.loads(row) for row in (DATASETS / "queries.jsonl").read_bytes().splitlines()]
    assert len(rows) >= 600
    for row in rows:
        for span in (span for spans in row["answers"] for span in spans):
            line = lines[row["file"]][span["line"] - 1]
            assert span["text"] in line, row["id"]


def shares(task, models, *names, sample=None):
    systems, comparison = variants(Variant("", Config(), models)), Comparison()
    suites = load([DATASETS], "dev", tasks=[task], sample=sample)
    with Stores() as stores:
        comparison.search(suites, {name: systems[name] for name in names}, stores)
    figures = summarise(comparison.outcomes, names[0])
    return {(f.system, f.group): f.mean for f in figures if f.measure == "within 2000 B"}


def test_quality_stays_above_its_floor(real_models):
    share = shares(Task.NAMED, real_models, "bm25", "hybrid-no-rescore", "hybrid")

    floors = {"all": 0.9, "kind: paraphrase": 0.78, "kind: record": 0.95, "kind: cjk": 0.95}
    floors |= {"kind: exact": 1.0, "kind: partial": 0.95, "kind: typo": 0.95}
    for group, floor in floors.items():
        assert share["hybrid", group] >= floor, group
        assert share["hybrid", group] >= share["bm25", group] - 0.02, group
    paraphrases = "kind: paraphrase"
    assert share["hybrid-no-rescore", paraphrases] >= share["bm25", paraphrases] + 0.2


@pytest.mark.parametrize(
    ("task", "group", "floor"),
    [(Task.NEWEST, "kind: paraphrase", 0.6), (Task.OLDER, "kind: record", 0.9)],
)
def test_quality_without_a_source_stays_above_its_floor(real_models, task, group, floor):
    assert shares(task, real_models, "hybrid", sample=150)["hybrid", group] >= floor


@pytest.mark.parametrize(
    ("label", "holds"),
    [
        (Label("a.py"), True),
        (Label("b.py"), False),
        (Label("a.py", 11, 30), True),
        (Label("a.py", 12, 30), False),
        (Label(texts=("def f(): return 1",)), True),
        (Label("b.py", texts=("return 1",)), False),
        (Label(texts=("def f", "return 2")), False),
    ],
)
def test_a_label_is_a_file_some_lines_or_a_text(label, holds):
    assert label.is_in(Span("a.py", 10, 11, "10:def f():\n11:    return 1")) is holds


def test_a_label_counts_once_at_its_best_chunk():
    ranking = [Span(path, 1, 9, "", id) for path, id in (("x", "x#1"), ("a", "a#2"), ("a", "a#1"))]
    assert judge(Question("q", "", [Label("a"), Label("b")]), ranking)[1] == {"a#2": 1, "b": 1}


def test_the_interval_is_paired():
    """The systems differ little beside the spread of the queries, but always the same way."""
    scores = {"base": [0.1, 0.5, 0.9, 0.3], "new": [0.12, 0.53, 0.92, 0.33]}
    outcomes = [
        Outcome("s", system, str(id), "", [], "MRR", {"MRR": value})
        for system, values in scores.items()
        for id, value in enumerate(values)
    ]
    _, new = summarise(outcomes, "base")
    assert (new.low, new.lead, new.high) == pytest.approx((0.0158, 0.025, 0.0342), abs=1e-4)
    assert new.p == pytest.approx(0.0032, abs=1e-4)


def test_convex_combination_heeds_scores_and_not_only_ranks():
    lists = {"a": {1: 10.0, 2: 9.0, 3: 0.0}, "b": {3: 0.9, 2: 0.8, 1: 0.4}, "c": {}}
    fused = convex(lists, {"a": 2, "b": 1, "c": 1}, 60)
    assert list(fused) == [2, 1, 3]
    assert list(fused.values()) == pytest.approx([0.65, 0.5, 0.25], abs=1e-4)


def test_grep_narrows_from_the_rarest_word():
    files = [("a", b"disk one\ndisk two\nx\ny\ndisk full\n"), ("b", b"full moon\n")]
    lines = [span.text for span in grep(files, "is the disk full")]
    assert lines == ["a:4:y\n", "a:5:disk full\n", "a:6:\n"]
    assert grep(files, "zebra") == []
