import base64
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import apsw
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

from ctxsieve_retrieval import (
    Document,
    Embedder,
    Filter,
    Index,
    Models,
    StoreBusy,
    StoreError,
    render,
)
from ctxsieve_retrieval.storage.scope import resolve
from ctxsieve_retrieval.storage.vocabulary import words_in

TEXT = "".join(f"line {n} {'한글 ' * (n % 900 if n % 50 == 0 else 2)}\n" for n in range(1, 400))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 399), st.integers(0, 120))
def test_any_line_range_reads_back_exactly(lexical, first, more):
    if not lexical.source("text"):
        lexical.add(Document("text", TEXT.encode()))
    wanted = TEXT.splitlines(keepends=True)[first - 1 : first + more]
    assert lexical.read("text", first, first + more).decode() == "".join(wanted)


def test_blank_text_is_refused_and_the_batch_changes_nothing(lexical):
    lexical.add(Document("a", b"old words"))
    with pytest.raises(ValueError, match="blank"):
        lexical.add(Document("a", b"new words"), Document("b", b" \n"))
    assert lexical.read("a") == b"old words"


def test_size_follows_the_live_rows(hybrid):
    def size_after(rounds):
        for n in rounds:
            hybrid.add(Document("same", f"round{n} {TEXT}".encode()))
        hybrid.store.shrink()
        return sum(file.stat().st_size for file in hybrid.store.path.parent.glob("hybrid.db*"))

    early = size_after(range(10))
    assert size_after(range(10, 100)) < 2 * early
    assert hybrid.search("round5").missing


def test_vectors_are_added_later_and_each_model_keeps_its_own(lexical, real_models, tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"[UNK]": 0, "fruit": 1, "car": 2}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    # In this model's world, a car is a fruit.
    StaticModel(np.ones((3, 12), np.float32), tokenizer).save_pretrained(tmp_path / "odd")
    lexical.add(Document("a", b"apples and bananas"), Document("b", b"car"))

    for embedder, nearest in ((real_models.embedder, "a"), (Embedder(tmp_path / "odd"), "b")):
        lexical.models = Models(embedder)
        assert not lexical.search("fruit").hits
        lexical.add_missing_vectors()
        assert lexical.search("fruit").hits[0].source.label == nearest
    lexical.models = Models(real_models.embedder)
    assert not lexical.without_vectors()
    assert lexical.search("fruit").hits[0].source.label == "a"


def test_text_without_a_known_token_does_not_spoil_vector_search(hybrid):
    hybrid.add(Document("digits", b"123 456"), Document("words", b"apples and bananas"))
    assert hybrid.search("fruit").hits[0].source.label == "words"


def test_a_held_write_lock_stops_no_reader_and_writers_wait_a_bounded_time(lexical):
    lexical.add(Document("a", b"some words"))
    other = apsw.Connection(str(lexical.store.path))
    other.execute("BEGIN IMMEDIATE")
    assert Index(lexical.store.path).search("words").hits
    with pytest.raises(StoreBusy):
        lexical.add(Document("b", b"more"), wait=0.05)


def test_a_full_disk_leaves_the_old_source_whole(lexical):
    lexical.add(Document("a", b"old words"))
    with lexical.store.writing() as db:
        db.pragma("max_page_count", db.pragma("page_count"))
    with pytest.raises(StoreError, match="full"):
        lexical.add(Document("a", TEXT.encode() * 50))
    assert lexical.read("a") == b"old words"


def test_many_may_create_one_store_at_once(tmp_path):
    together = threading.Barrier(8)

    def create(n):
        together.wait()
        Index(tmp_path / "new.db").add(Document(str(n), b"words"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(create, range(8)))
    assert len(Index(tmp_path / "new.db").sources()) == 8


def test_a_newer_format_and_a_foreign_file_are_named_and_left_alone(tmp_path):
    apsw.Connection(str(tmp_path / "newer.db")).pragma("user_version", 99)
    (tmp_path / "foreign.db").write_text("not a database " * 100)
    for name, cause in (("newer.db", "format 99"), ("foreign.db", "not a database")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(StoreError, match=cause):
            Index(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_base64_stays_out_of_the_vocabulary_and_long_paths_do_not(lexical):
    encoded = base64.encodebytes(random.Random(0).randbytes(57 * 100))
    path = b"src/main/java/org/example/warehouse/replenishment/Forecaster2.java"
    lexical.add(Document("mail", b"attachment\n" + encoded + path))
    with lexical.store.reading() as db:
        words = words_in(db, resolve(db, Filter()))
    assert {"attachment", "replenishment"} < set(words) and len(words) < 60


def test_searches_are_the_same_while_work_is_put_off_and_after_it_is_done(lexical, tmp_path):
    filler = b"a line about nothing much\n" * 12_000
    hurried = Index(tmp_path / "hurried.db")
    hurried.puts_off = True

    def replies(index):
        queries = ("useEff", "reconcilaition", "bsolet")
        scopes = (Filter(), Filter("large"), Filter("small"))
        return [render(index.search(query, scope), 1000) for query in queries for scope in scopes]

    for index in (lexical, hurried):
        index.add(Document("small", b"useEffective"), Document("large", filler + b"obsolete"))
        assert index.search("bsolet").hits
        index.add(Document("large", filler + b"useEffect starts the reconciliation\n"))
    assert "starts the reconciliation" in replies(lexical)[3]
    assert replies(hurried) == replies(lexical)
    assert Index(hurried.store.path).finish_some()
    assert not hurried.finish_some() and not lexical.finish_some()
    assert replies(hurried) == replies(lexical)
