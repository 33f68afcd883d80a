import time
from contextlib import closing

import apsw
import pytest

from ctxsieve.store import inbox, reading, refresh
from ctxsieve.store.answers import ask
from ctxsieve.store.workspace import Scope
from ctxsieve_retrieval import StoreError
from ctxsieve_retrieval.storage.vocabulary import has_unlisted


def wait_until(is_done):
    deadline = time.monotonic() + 60
    while not is_done():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def leave_backlog(workspace, outputs=40):
    for n in range(outputs):
        text = f"output number{n}\n{'routine line' * 5}\n".encode() * 2500
        inbox.deposit(workspace.project.inbox, f"bash#{n:02}", text, "s")


def test_a_search_takes_the_newest_of_a_backlog_and_says_what_is_left(workspace):
    workspace.settings = workspace.settings._replace(retrieval="bm25")
    workspace.shared.is_serving = True
    leave_backlog(workspace)
    assert "number3\n" in ask(workspace, "number3", Scope("bash#03")).text
    assert len(workspace.index.sources()) == 1
    reply = ask(workspace, "number39").text
    assert "[bash#39:" in reply and "Not searchable yet: 7 older outputs" in reply
    while refresh.index_some(workspace):
        pass
    assert [source.label for source in workspace.index.sources()] == [
        f"bash#{n:02}" for n in range(40)
    ]


def test_a_command_leaves_a_backlog_to_a_process_of_its_own(cli, workspace):
    leave_backlog(workspace)
    assert "Not searchable yet" in cli("search", "number39", "--retrieval", "bm25").stdout
    wait_until(lambda: not inbox.waiting(workspace.project.inbox))
    assert len(workspace.catalog.sources()) == 40


def test_an_item_that_cannot_be_indexed_is_kept_and_readable(workspace):
    workspace.deposit("cut", text := "a tapir 한글".encode()[:-1])
    workspace.deposit("whole", b"a zeppelin")
    reply = ask(workspace, "zeppelin").text
    assert "a zeppelin" in reply and "Not searchable, but readable: cut" in reply
    assert reading.text_of(workspace, "cut") == text


def test_order_does_not_depend_on_the_clock(workspace, monkeypatch):
    workspace.deposit("job", b"running")
    refresh.catch_up(workspace)
    earlier = time.time() - 3600
    monkeypatch.setattr(time, "time", lambda: earlier)
    monkeypatch.setattr(time, "time_ns", lambda: int(earlier * 1e9))
    workspace.deposit("job", b"finished")
    workspace.deposit("later", b"words")
    refresh.catch_up(workspace)
    assert workspace.index.read("job") == b"finished"
    assert [source.label for source in workspace.index.sources()] == ["job", "later"]


def test_labels_do_not_repeat(workspace):
    assert len({inbox.new_label("bash", workspace.project.inbox) for _ in range(20_000)}) == 20_000


def test_the_write_ahead_log_shrinks_when_the_server_is_idle(server, workspace):
    server.call("ctx_index", content="some words\n" * 50_000)
    wait_until(lambda: not workspace.project.store.with_name("store.db-wal").stat().st_size)


def test_everything_stored_is_private_and_free_of_credentials(server, workspace, on_disk):
    url = "postgres://app:hunter2secret@db/main"
    server.call("ctx_index", content=f"connect to {url}", source=url)
    server.call("ctx_search", queries=[url])
    assert b"hunter2" not in on_disk()
    for path in (workspace.settings.dir, *workspace.settings.dir.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o700 if path.is_dir() else 0o600), path


def test_a_server_that_leaves_finishes_what_it_has_put_off(workspace):
    workspace.shared.is_serving = True
    workspace.deposit("large", b"a routine line\n" * 30_000)
    refresh.catch_up(workspace)
    with workspace.index.store.reading() as db:
        assert has_unlisted(db)
    workspace.rest()
    assert not workspace.index.finish_some()


def test_a_store_that_a_newer_release_has_migrated_asks_for_a_restart(workspace):
    workspace.deposit("bash#1", b"a tapir")
    assert "a tapir" in ask(workspace, "tapir").text
    with closing(apsw.Connection(str(workspace.project.store))) as newer:
        newer.execute("ALTER TABLE sources ADD extra; PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="restart the agent"):
        ask(workspace, "tapir")


def test_a_server_keeps_a_folder_current_after_the_call_that_indexed_it(
    server, workspace, project_dir
):
    (project_dir / "a.md").write_text("words")
    server.call("ctx_index", path=".")
    (project_dir / "b.md").write_text("more words")
    server.call("ctx_index", content="This write wakes the server.")
    wait_until(lambda: len(workspace.catalog.sources()) == 3)
