import os
import re
import resource
import signal
import time
from contextlib import contextmanager

import pytest

from ctxsieve.memory.journal import MemoryEvent, remember
from ctxsieve.store import inbox, ledger, reading
from ctxsieve.store.answers import ask
from ctxsieve.store.files.indexing import index_content, index_path
from ctxsieve.store.purge import forget, purge
from ctxsieve.store.refresh import catch_up
from ctxsieve.store.workspace import Workspace


@pytest.fixture
def two_sessions(workspace, project_dir):
    for session, word in (("gone", "xylophonist"), ("kept", "trombonist")):
        view = workspace.seen_from(workspace.project, session)
        view.deposit(session, word.encode())
        (project_dir / f"{session}.md").write_text(word)
        index_path(view, project_dir / f"{session}.md", None)
        remember(workspace.project, session, MemoryEvent("user-prompt", word))
        ledger.record(workspace.project.ledger, session, "tool", returned=1)
        catch_up(view)
        view.deposit(f"{session} waiting", word.encode())
    workspace.rest()
    return workspace


@contextmanager
def no_file_may_grow_past(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_purge_erases_from_the_files_while_another_server_carries_on(server, two_sessions, on_disk):
    server.call("ctx_search", queries=["xylophonist"])
    (draft := two_sessions.project.inbox / "killed.part").write_text("xylophonist")
    os.utime(draft, (time.time() - 5,) * 2)
    purge(two_sessions)
    assert b"xylophon" not in on_disk()
    assert "Nothing is stored" in server.call("ctx_read")
    server.call("ctx_index", content="later words")
    assert "later words" in ask(two_sessions, "later").text


def test_purging_a_session_keeps_the_others(two_sessions, on_disk):
    purge(two_sessions, "gone")
    catch_up(two_sessions)
    assert b"xylophon" not in on_disk()
    assert len(reading.matching(two_sessions, "")) == 4
    assert [entry.session for entry in ledger.entries(two_sessions.project.ledger)] == ["kept"]
    assert purge(two_sessions, "unheard-of").startswith("Nothing was erased")


def test_one_source_is_forgotten_whether_indexed_or_waiting(workspace, on_disk):
    index_content(workspace, "xylophonist", "first")
    index_content(workspace, "trombonist", "second")
    workspace.deposit("third", b"xylophonist")
    assert [forget(workspace, label) for label in ("first", "third")] == [
        "Erased first.",
        "Erased third.",
    ]
    assert b"xylophon" not in on_disk() and b"trombonist" in on_disk()


@pytest.mark.parametrize("session", [None, "gone"])
def test_a_damaged_store_is_erased_and_a_server_goes_on(server, two_sessions, on_disk, session):
    server.call("ctx_search", queries=["xylophonist"])
    two_sessions.rest()
    with two_sessions.project.store.open("r+b") as file:
        file.write(bytes(40_000))
    assert purge(Workspace(two_sessions.settings, two_sessions.project), session).startswith(
        "Erased"
    )
    assert b"xylophon" not in on_disk()
    server.call("ctx_index", content="later words")
    assert "later words" in ask(two_sessions, "later").text


@pytest.mark.parametrize("session", [None, "gone"])
def test_a_store_is_erased_where_there_is_no_room_for_its_log(two_sessions, on_disk, session):
    with no_file_may_grow_past(two_sessions.project.store.stat().st_size if session else 20_000):
        assert purge(two_sessions, session).startswith("Erased")
    assert b"xylophon" not in on_disk()
    assert ("trombonist" in ask(two_sessions, "trombonist").text.partition("[")[2]) == bool(session)


def test_an_empty_or_misnamed_choice_erases_nothing(server):
    server.call("ctx_index", content="words", source="notes")
    for choice in ({"source": ""}, {"sessionId": ""}, {"path": "docs"}, {"label": "notes"}):
        assert server.call("ctx_purge", confirm=True, **choice).startswith("nothing was erased")
    assert server.call("ctx_read", source="notes") == "words"
    assert server.call("ctx_purge", confirm=True, scope="project", source="").startswith("Erased 1")


def test_a_running_job_does_not_bring_back_what_was_purged(server, project_dir, on_disk):
    (project_dir / "word").write_text("xylophonist\n")
    code = "cat word; until [ -e stop ]; do sleep .05; done; echo later"
    started = server.call("ctx_execute", language="shell", code=code, background=True, timeout=50)
    label = re.search(r"execute:\S*#\w+", started)[0]
    server.call("ctx_read", source=label, waitFor="xylo")
    server.call("ctx_purge", confirm=True)
    (project_dir / "stop").touch()
    assert "later" in server.call("ctx_read", source=label, timeout=60_000)
    assert b"xylophon" not in on_disk()


@pytest.mark.parametrize("damage", [b"", b"\0" * 99, b'{"label": "x"}\nwords', b"[]\n"])
def test_a_damaged_inbox_item_blocks_neither_search_nor_purge(workspace, damage):
    workspace.deposit("whole", b"a tapir")
    (workspace.project.inbox / "0.item").write_bytes(damage)
    assert "a tapir" in ask(workspace, "tapir").text
    (workspace.project.inbox / "0.item").write_bytes(damage)
    purge(workspace, "some session")
    assert not inbox.waiting(workspace.project.inbox)
