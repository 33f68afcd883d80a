import os
import time

import pytest

from ctxsieve.base.project import project_at
from ctxsieve.memory.journal import remember
from ctxsieve.store import inbox, ledger
from ctxsieve.store.answers import answer
from ctxsieve.store.purge import purge
from ctxsieve.store.retention import keep_limits
from ctxsieve.store.upkeep import catch_up
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Document

DAY = 86_400


def on_disk(workspace):
    return b"".join(p.read_bytes() for p in workspace.settings.dir.rglob("*") if p.is_file())


def test_purge_erases_from_the_files_while_another_server_carries_on(server, workspace):
    server.call("ctx_index", content="the xylophonist waits\n" * 500)
    server.call("ctx_search", queries=["xylophonist"])
    remember(workspace.project, "s1", "decision", "hire the xylophonist")
    catch_up(workspace)
    workspace.deposit("waiting", b"xylophonist")
    (draft := workspace.project.inbox / "killed.part").write_text("xylophonist")
    os.utime(draft, (time.time() - 5,) * 2)
    purge(workspace)
    assert b"xylophon" not in on_disk(workspace)
    assert "Nothing is stored" in server.call("ctx_read")
    server.call("ctx_index", content="later words")
    assert "later words" in answer(workspace, "later")


def test_purging_a_session_keeps_the_others(workspace):
    for session, word in (("gone", "xylophonist"), ("kept", "trombonist")):
        workspace.session = session
        workspace.deposit(session, word.encode())
        remember(workspace.project, session, "decision", word)
        ledger.record(workspace.project.ledger, session, "tool", returned=1)
    catch_up(workspace)
    purge(workspace, "gone")
    assert b"xylophon" not in on_disk(workspace)
    assert answer(workspace, "trombonist").count("trombonist") == 2
    assert [entry.session for entry in ledger.entries(workspace.project.ledger)] == ["kept"]


def test_retention_removes_only_old_sources_of_this_project(workspace, tmp_path):
    idle = Workspace(workspace.settings, project_at(workspace.settings, tmp_path / "idle"))
    for space in (workspace, idle):
        for days in (13, 15):
            space.index.add(Document(str(days), b"words", created=time.time() - days * DAY))
    reopened = Workspace(workspace.settings, workspace.project)
    assert [source.label for source in reopened.index.sources()] == ["13"]
    assert len(idle.index.sources()) == 2


def test_the_size_cap_removes_the_oldest_sources_first(workspace):
    workspace.settings = workspace.settings._replace(max_store_mb=3, retrieval="bm25")
    for n in range(8):
        workspace.index.add(Document(str(n), os.urandom(150_000).hex("\n", 40).encode()))
    keep_limits(workspace.settings, workspace.project, workspace.catalog)
    labels = [source.label for source in workspace.index.sources()]
    assert labels == [str(n) for n in range(8 - len(labels), 8)]
    assert 1 < len(labels) < 8
    assert workspace.project.store.stat().st_size < 3.3 * (1 << 20)


def test_the_write_ahead_log_shrinks_when_the_server_is_idle(server, workspace):
    server.call("ctx_index", content="some words\n" * 50_000)
    log = workspace.project.store.with_name("store.db-wal")
    deadline = time.monotonic() + 20
    while log.stat().st_size and time.monotonic() < deadline:
        time.sleep(0.1)
    assert log.stat().st_size == 0


def test_everything_stored_is_private_and_free_of_credentials(server, workspace):
    url = "postgres://app:hunter2secret@db/main"
    server.call("ctx_index", content=f"connect to {url}", source=url)
    server.call("ctx_search", queries=[url])
    assert b"hunter2" not in on_disk(workspace)
    for path in (workspace.settings.dir, *workspace.settings.dir.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600), path


@pytest.mark.parametrize("damage", [b"", b"\0" * 99, b'{"label": "x"}\nwords', b"[]\n"])
def test_a_damaged_inbox_item_blocks_neither_search_nor_purge(workspace, damage):
    workspace.deposit("whole", b"a tapir")
    (workspace.project.inbox / "0.item").write_bytes(damage)
    assert "a tapir" in answer(workspace, "tapir")
    (workspace.project.inbox / "0.item").write_bytes(damage)
    purge(workspace, "some session")
    assert not inbox.waiting(workspace.project.inbox)
