"""`format1/` is a project's folder as release 0.1.0 left it. It is never made again or edited."""

import gzip
import shutil
from pathlib import Path

import pytest

from ctxsieve.memory.searchable import events
from ctxsieve.store import ledger, reading
from ctxsieve.store.answers import ask
from ctxsieve.store.files import watches
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Index, StoreError

GUIDE = "/home/dev/shop/docs/guide.md"
COMPILED = "".join(f"compiled unit {n} of the shop\n" for n in range(1, 301)).encode()
LINKED = "".join(f"linked object {n} of the shop\n" for n in range(1, 301)).encode()


@pytest.fixture
def old(workspace):
    project = workspace.project
    shutil.copytree(Path(__file__).with_name("format1"), project.folder)
    project.store.write_bytes(gzip.decompress((project.folder / "store.db.gz").read_bytes()))
    return Workspace(workspace.settings._replace(retention_days=100_000), project)


def test_the_database_opens_whole(old):
    index = Index(old.project.store)
    notes, guide, output, *memory = index.sources()
    assert index.read("notes") == b"# Fruit\n\nApples and bananas are stocked on Mondays.\n"
    assert index.read(GUIDE).endswith(b"within thirty days.\n")
    assert index.read(output.label) == COMPILED
    assert [source.kept for source in (notes, guide, output, *memory)] == [1, 1, 0, 0, 0, 0]
    assert index.search("parcel").hits[0].source == guide
    with index.store.reading() as db:
        embedded = db.execute("SELECT DISTINCT model, length(signs), length(exact) FROM embeddings")
        assert embedded.fetchall() == [(notes.model, 32, 256)]
    index.remove(source.label for source in index.sources())
    with index.store.writing() as db:
        assert db.pragma("integrity_check") == "ok"
        assert db.execute("SELECT count(*) FROM embeddings").get == 0


def test_waiting_output_journals_and_the_ledger_open_whole(old):
    assert reading.text_of(old, "bash#") == LINKED
    assert "linked object 217" in ask(old, "linked object 217").text
    assert reading.text_of(old, "bash#") == LINKED
    assert "checkout page free of scripts" in ask(old, "checkout page").text
    assert [event.category for event in events(old.project)] == [
        *("user-prompt", "file", "error", "command")
    ]
    assert [entry.stored for entry in ledger.entries(old.project.ledger)][:5] == [
        52,
        57,
        8892,
        0,
        8892,
    ]


def test_an_indexed_file_stays_followed_while_it_is_absent(old):
    assert "thirty days" not in ask(old, "parcel").text
    assert [watch.path for watch in watches.load(old)] == [GUIDE]


def test_it_can_be_read_where_it_cannot_be_migrated(old):
    # This keeps SQLite from making its log, as a read-only folder would for any user but root.
    Path(f"{old.project.store}-wal").symlink_to("/nowhere/log")
    before = old.project.store.read_bytes()
    assert reading.text_of(old, "execute:shell") == COMPILED
    with pytest.raises(StoreError):
        old.catalog.remove(["notes"])
    assert old.project.store.read_bytes() == before
