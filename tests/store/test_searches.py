from ctxsieve.base.private import read_records
from ctxsieve.store import searches
from ctxsieve.store.answers import ask
from ctxsieve.store.files.indexing import index_content
from ctxsieve.store.purge import forget, purge
from ctxsieve.store.workspace import Scope


def queries(workspace):
    return [search["query"] for search in read_records(workspace.project.searches)]


def test_a_long_history_keeps_its_newest_searches(workspace):
    for n in range(700):
        searches.record(workspace.project, {"query": n, "reply": "x" * 8000})
    assert queries(workspace)[-100:] == [*range(600, 700)]
    assert len(queries(workspace)) < 300


def test_a_purge_removes_only_the_searches_that_concern_it(workspace, project_dir):
    (project_dir / "a.md").write_text("a tapir")
    index_content(workspace, "an okapi", "notes")
    ask(workspace, "tapir", Scope(path="a.md"))
    ask(workspace, "okapi", Scope("notes"))
    ask(workspace.seen_from(workspace.project, "other"), "zebra", Scope("notes"))
    forget(workspace, "a.md")
    assert queries(workspace) == ["okapi", "zebra"]
    purge(workspace, "other")
    assert queries(workspace) == ["okapi"]
