import os
import time

import pytest

from ctxsieve.base.project import project_at
from ctxsieve.store import inbox, reading
from ctxsieve.store.answers import ask
from ctxsieve.store.files.indexing import index_content
from ctxsieve.store.refresh import catch_up
from ctxsieve.store.retention import keep_limits, limits_file
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document

DAY = 86_400


@pytest.fixture
def pass_days(settings):
    """Makes all that is stored that much older."""

    def age(days, *workspaces):
        for workspace in workspaces:
            with workspace.catalog.store.writing() as db:
                db.execute("UPDATE sources SET used = used - ?", (days * DAY,))
            workspace.rest()
        for path in settings.dir.rglob("*"):
            os.utime(path, (path.stat().st_mtime - days * DAY,) * 2)

    return age


def reopened(workspace):
    return Workspace(workspace.settings, workspace.project)


def labels(workspace):
    return [source.label for source in workspace.catalog.sources()]


def wait_until(is_done):
    """A worker sweeps databases and other projects."""
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def wait_for_sweep(workspace, most):
    unfinished = workspace.project.folder / "erasing"
    wait_until(lambda: len(labels(workspace)) <= most and not unfinished.exists())


def noise():
    return os.urandom(150_000).hex("\n", 40).encode()


def test_unused_output_expires_from_the_files_and_what_was_indexed_stays(
    workspace, pass_days, on_disk
):
    index_content(workspace, "a tapir", "on purpose")
    for label, text in (
        ("unused", b"xylophonist"),
        ("read", b"words"),
        ("searched", b"a zeppelin"),
    ):
        workspace.deposit(label, text)
    catch_up(workspace)
    pass_days(13, workspace)
    reading.text_of(workspace, "read")
    ask(workspace, "zeppelin")
    workspace.project.insight.write_text("xylophonist")
    pass_days(2, workspace)
    wait_for_sweep(reopened(workspace), 3)
    assert labels(workspace) == ["on purpose", "read", "searched"]
    assert b"xylophon" not in on_disk()


def test_retention_holds_where_only_hooks_run(workspace, pass_days, on_disk):
    settings, project = workspace.settings, workspace.project
    workspace.index.add(Document("indexed", b"xylophonist"))
    inbox.deposit(project.inbox, "waiting", b"xylophonist", "s")
    project.memory.mkdir()
    (project.memory / "s.jsonl").write_text("xylophonist")
    pass_days(100, workspace)
    inbox.deposit(project.inbox, "fresh", b"words", "s")
    keep_limits(settings, project)
    wait_for_sweep(workspace, 0)
    assert [item.label for _, item in inbox.headers(project.inbox)] == ["fresh"]
    assert b"xylophon" not in on_disk()


def test_other_projects_are_swept_by_their_own_limits(workspace, tmp_path, pass_days):
    others = {}
    for name, days in (("short", 14), ("long", 365), ("removed", 14)):
        (tmp_path / name).mkdir()
        settings = workspace.settings._replace(retention_days=days)
        project = others[name] = project_at(settings, tmp_path / name)
        inbox.deposit(project.inbox, "output", b"words", "s")
        keep_limits(settings, project)
    (tmp_path / "removed").rmdir()
    pass_days(15)
    keep_limits(workspace.settings, workspace.project)
    wait_until(
        lambda: not (inbox.waiting(others["short"].inbox) or others["removed"].folder.exists())
    )
    assert inbox.waiting(others["long"].inbox)


def test_the_size_cap_holds_where_only_hooks_run(workspace, pass_days):
    settings, project = workspace.settings._replace(max_store_mb=1), workspace.project
    for n in range(8):
        inbox.deposit(project.inbox, str(n), noise(), "s")
    keep_limits(settings, project)
    wait_until(lambda: len(inbox.waiting(project.inbox)) <= 3)
    assert [item.label for _, item in inbox.headers(project.inbox)] == ["7", "6", "5"]


def test_the_size_cap_removes_the_oldest_output_and_nothing_indexed_on_purpose(workspace):
    workspace.settings = workspace.settings._replace(max_store_mb=3, retrieval="bm25")
    index_content(workspace, noise().decode(), "on purpose")
    for n in range(8):
        workspace.index.add(Document(str(n), noise()))
    limits_file(workspace.project).unlink()  # or the size would not be checked for a minute
    keep_limits(workspace.settings, workspace.project)
    wait_for_sweep(workspace, 8)
    first, *outputs = labels(workspace)
    assert first == "on purpose" and 1 < len(outputs) < 8
    assert outputs == [str(n) for n in range(8 - len(outputs), 8)]
    assert workspace.project.store.stat().st_size < 3.3 * (1 << 20)
