import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxsieve_retrieval import Config, Document, Encoder, Filter, render, select
from ctxsieve_retrieval.ranking.fusion import reciprocal_rank

NOISE = "".join(f"10:00:{n % 60:02} INFO served page {n} in {n % 7} ms\n" for n in range(400))
LOG = NOISE.join(
    [
        "",
        "10:01:00 WARN useEffect has a missing dependency\n",
        "10:02:00 ERROR TS2345 argument is not assignable\n",
        "10:03:00 ERROR write failed: no space left on device\n",
        "10:04:00 ERROR 数据库连接失败\n",
        "10:05:00 ERROR 인증이 실패했습니다\n",
        "10:06:00 INFO built C# lambda x => x NEAR commit 7be19f3a2c\n",
        "10:07:00 WARN max_retry_count exceeded, connection refused\n",
        "",
    ]
).encode()


def best_line(result):
    hit = result.hits[0]
    return hit.lines[hit.best_line].decode()


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("useEffect", "useEffect"),
        ("useEff", "useEffect"),
        ("useeffect", "useEffect"),
        ("effect dependencies", "useEffect"),
        ("max_retry_co", "max_retry_count"),
        ("retries", "max_retry_count"),
        ("9f3a", "7be19f3a2c"),
        ("连接", "数据库"),
        ("库", "数据库"),
        ("인증", "인증이"),
        ("C#", "C#"),
        ("=>", "=>"),
        ("NEAR", "NEAR"),
        ('"connection refused', "refused"),
        ("refused\0connection", "refused"),
    ],
)
def test_finds_what_is_there(index, query, wanted):
    index.add(Document("log", LOG))
    result = index.search(query)
    assert wanted in best_line(result)
    assert not result.missing


def test_a_typo_beside_a_correct_word_is_corrected_and_named(index):
    index.add(Document("log", LOG))
    result = index.search("conection ERROR refused")
    assert "connection refused" in best_line(result)
    assert "conection as connection" in render(result, 2000)


@pytest.mark.parametrize("query", ["TS2322", "zeppelin"])
def test_what_is_nowhere_is_said_plainly_and_digits_are_never_corrected(index, query):
    index.add(Document("log", LOG))
    result = index.search(query)
    assert not result.corrected
    assert render(result, 2000).startswith(("No match", "No good match"))


def test_only_hybrid_search_answers_a_paraphrase(lexical, hybrid):
    for index in (lexical, hybrid):
        index.add(Document("log", LOG))
    assert "no space left" in render(hybrid.search("the disk is full"), 500)
    assert "no space left" not in render(lexical.search("the disk is full"), 2000)


@pytest.mark.parametrize("query", ["timeout", "imeou", "timeuot", "the request took too long"])
def test_an_exact_label_wins_and_filters_come_before_the_cut(hybrid, query):
    hybrid.add(Document("api-v10", b"timeout timeout: request too long\n" * 5000))
    hybrid.add(Document("api-v1", b"many other words and then one timeout\n"))
    hybrid.add(Document("api-v11", b"timeout timeout: request too long\n" * 50))
    hits = hybrid.search(query, Filter("api-v1")).hits
    assert [hit.source.label for hit in hits] == ["api-v1"]


def test_part_of_a_label_selects_sources_that_are_not_neighbours(index):
    index.add(*(Document(label, b"shared words") for label in ("Run:a", "other", "run:b")))
    labels = {hit.source.label for hit in index.search("shared words", Filter("RUN:")).hits}
    assert labels == {"Run:a", "run:b"}


def test_content_type_tells_code_from_prose(index):
    index.add(Document("doc", b"# A\n\nCall parse.\n\n# B\n\n```\nparse()\n```\n"))
    for content_type, title in (("prose", "A"), ("code", "B")):
        hits = index.search("parse", Filter(content_type=content_type)).hits
        assert [hit.chunk.title for hit in hits] == [title]


def test_a_large_record_is_found_by_one_field_and_shows_another(index):
    links = {f"link{n}": "some address " * 5 for n in range(15)}
    issues = [
        {"number": n, "user": {"login": f"u{n}", **links}, "more": links, "comments": 7000 + n}
        for n in range(60)
    ]
    index.add(Document("issues", json.dumps(issues, indent=2).encode()))
    assert "7041" in render(index.search("comments on the issue by u41"), 2000)


def test_two_matches_in_one_chunk_both_show_once(lexical):
    lexical.add(Document("log", f"alpha begins\n{NOISE[:400]}\nalpha is over\n{NOISE}".encode()))
    reply = render(lexical.search("alpha"), 500)
    assert reply.count("alpha begins") == reply.count("alpha is over") == 1


def test_a_wrapped_option_shows_with_its_name(hybrid):
    def option(name, text):
        return (
            f"- `{name}` (default: off) -- applies to each file that is\n  named, and {text}.\n\n"
        )

    page = "".join(option(f"flag{n}", f"sets counter {n}") for n in range(60))
    hybrid.add(Document("help", f"# Options\n\n{page}{option('unlink', 'deletes it')}".encode()))
    assert "`unlink`" in render(hybrid.search("how to remove the originals"), 500)


def test_part_of_a_hash_outweighs_a_word_that_is_everywhere(index):
    log = "".join(f"commit {n * 7919:07}abcdef\n\n    Change {n}\n\n" for n in range(300))
    index.add(Document("log", log.encode()))
    assert "Change 250" in render(index.search("what did commit 1979750 do"), 500)


def test_a_rare_word_is_found_among_very_common_ones(lexical):
    line = b"10:00:00 INFO " + b"request handled " * 40 + b"\n"
    lexical.add(Document("log", line * 4500 + b"10:00:01 INFO request poisoned\n" + line))
    assert "poisoned" in best_line(lexical.search("INFO request poisoned"))
    assert lexical.search("request handled").hits


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.lists(
        st.one_of(
            st.text(max_size=6),
            st.sampled_from(['"', "*", "OR", "(", "^", "-", "%", "page", "\ud800", "İİİ", "a:b"]),
        ),
        min_size=1,
        max_size=6,
    )
    .map(" ".join)
    .filter(lambda query: query.replace("\0", "").strip()),
    st.integers(200, 5000),
)
def test_any_query_is_text_and_any_reply_fits_its_budget_verbatim(hybrid, query, budget):
    hybrid.models = hybrid.models._replace(encoder=None)
    if not hybrid.source("log"):
        hybrid.add(Document("log", LOG))
    result = hybrid.search(query)
    assert 0 < len(render(result, budget).encode()) <= budget
    for passage in select(result.hits, budget):
        assert passage.text.encode() in hybrid.read("log", passage.first_line, passage.last_line)


def test_a_passage_of_one_huge_line_is_bounded(index):
    index.add(Document("line", b"filler text " * 50_000 + b"the needle " + b"filler " * 50_000))
    reply = render(index.search("needle"), 1000)
    assert reply.startswith("[line:1]")
    assert "the needle" in reply


def test_repeats_do_not_crowd_out_a_different_match(lexical):
    repeats = "".join(f"10:00:00 ERROR cache miss {n}\n{NOISE[:900]}\n" for n in range(20))
    lexical.add(Document("log", f"{repeats}10:00:00 ERROR the cache is corrupt now\n".encode()))
    assert "corrupt" in render(lexical.search("ERROR cache"), 2000)


def test_blank_and_overlong_queries_are_refused(lexical):
    with pytest.raises(ValueError, match="blank"):
        lexical.search(" ")
    with pytest.raises(ValueError, match="limit"):
        lexical.search("word " * 1000)


def test_fusion_is_the_textbook_formula():
    lists = {"bm25": {1: 9.0, 2: 1.0}, "vector": {2: 0.5, 3: 0.4}}
    fused = reciprocal_rank(lists, {"bm25": 1.0, "vector": 0.5}, k=60)
    assert fused == pytest.approx({2: 1 / 62 + 0.5 / 61, 1: 1 / 61, 3: 0.5 / 62})
    assert list(fused) == [2, 1, 3]


def test_configuration_loads_from_toml_and_names_what_is_wrong(tmp_path):
    file = tmp_path / "tuning.toml"
    file.write_text("[chunking]\nlog = 900\n[fusion.weights]\nvector = 0.5\n")
    config = Config.from_toml(file)
    assert (config.chunking.log, config.fusion.weights["vector"]) == (900, 0.5)
    assert config.fusion.weights["bm25"] == Config().fusion.weights["bm25"]
    for text, cause in (
        ("[chunking]\nlogs = 9", "chunking.logs"),
        ("[fusion]\nk = -1", "fusion.k"),
    ):
        file.write_text(text)
        with pytest.raises(ValueError, match=cause):
            Config.from_toml(file)


def test_words_that_stand_together_in_one_place_need_no_transformer(hybrid, tmp_path):
    hybrid.add(Document("log", LOG))
    hybrid.models = hybrid.models._replace(encoder=Encoder(tmp_path / "would fail to load"))
    assert "no space" in best_line(hybrid.search("why is no space left on the device"))
