"""`format2/` is a project's folder as release 0.2.0 left it. It is never made again or edited."""

import gzip
import shutil
from pathlib import Path

import pytest

from ctxsieve.base.private import read_records
from ctxsieve.memory.searchable import events
from ctxsieve.store import ledger, reading, runs
from ctxsieve.store.answers import ask
from ctxsieve.store.files import watches
from ctxsieve.store.purge import forget
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval import Index, render

SHOP = "/home/dev/shop"
COMPILED = "".join(f"compiled unit {n} of the shop\n" for n in range(1, 301)).encode()
LINKED = "".join(f"linked object {n} of the shop\n" for n in range(1, 501)).encode()


@pytest.fixture
def old(workspace):
    project = workspace.project
    shutil.copytree(Path(__file__).with_name("format2"), project.folder)
    project.store.write_bytes(gzip.decompress((project.folder / "store.db.gz").read_bytes()))
    return Workspace(workspace.settings._replace(retention_days=100_000), project)


def test_the_database_opens_whole(old):
    index = Index(old.project.store)
    notes, guide, price, output = index.sources()
    assert index.read(notes.label) == b"# Fruit\n\nApples and bananas are stocked on Mondays.\n"
    assert index.read(price.label) == b"def price(total):\n    return total * 2\n"
    assert index.read(output.label) == COMPILED
    assert (output.exit_code, output.folder, output.kept) == (2, SHOP, False)
    assert f"[{guide.label}:1-3] Returns\n1:# Returns" in render(index.search("parcel"), 2000)
    with index.store.reading() as db:
        assert db.pragma("integrity_check") == "ok"
        assert db.execute("SELECT count(DISTINCT chunk) FROM embeddings").get >= 4


def test_waiting_output_journals_and_the_ledger_open_whole(old):
    assert reading.text_of(old, "bash#") == LINKED
    assert "linked object 217" in ask(old, "linked object 217").text
    assert reading.named(old, "bash#").run.command == "make link"
    assert "checkout page free of scripts" in ask(old, "checkout page").text
    assert events(old.project)[0].category == "user-prompt"
    assert [entry.stored for entry in ledger.entries(old.project.ledger)][:3] == [52, 85, 39]


def test_the_digests_that_were_sent_open_whole(old):
    linked, compiled = runs.replies(old.project)
    assert (linked.label, compiled.status) == ("bash#550fa2", "exit 2")
    assert "digest of 500 lines" in linked.reply


def test_the_indexed_paths_keep_their_labels_filters_and_exceptions(old):
    docs, price = watches.load(old)
    assert (docs.label, docs.selection.extensions) == ("manual", ("md",))
    assert docs.forgotten == (f"{SHOP}/docs/secret.md",)
    assert (price.path, price.selection) == (f"{SHOP}/price.py", None)


def test_a_purge_finds_its_source_in_the_old_history_of_searches(old):
    assert len(list(read_records(old.project.searches))) == 2
    forget(old, "execute:shell:error#b6d829")
    assert [search["query"] for search in read_records(old.project.searches)] == ["parcel"]
