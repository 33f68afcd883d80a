"""What a reply shows of its hits, and what it says about them."""

import json
import re
import unicodedata
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve_retrieval import Document, Index, compose, render

FILLER = "".join(f"Paragraph {n} is about nothing much at all, at length.\n\n" for n in range(40))
NOISE = "".join(f"10:00:{n % 60:02} INFO served page {n} in {n % 7} ms\n" for n in range(100))


def reply_to(index, text, query, budget=2000, name=""):
    index.add(Document("text", text.encode(), name))
    return render(index.search(query), budget)


def test_a_lead_in_comes_with_its_list(index):
    text = f"# Guide\n\n{FILLER}These ciphers are refused:\n\n- rc4\n- des\n- idea\n\n{FILLER}"
    reply = reply_to(index, text, "which ciphers are refused", 300, "guide.md")
    assert "refused:\n84:\n85:- rc4\n86:- des\n87:- idea" in reply


def test_an_option_comes_with_its_description_and_a_description_with_its_option(index):
    def option(name, text):
        return f"       --{name}\n              {text}.\n\n              {FILLER[:50]}.\n\n"

    page = "TOOL(1)     Manual     TOOL(1)\n\nOPTIONS\n" + "".join(
        option(f"flag{n}", f"Sets counter {n}") for n in range(40)
    )
    page += option("prune", "Removes empty folders")
    assert "Removes empty folders" in reply_to(index, page, "--prune", 300)
    assert "--prune" in render(index.search("empty folders"), 300)


@pytest.mark.parametrize("padding", [3, 200], ids=["short", "long"])
def test_a_hit_in_code_shows_its_signature(index, padding):
    body = "".join(f"    total += step_{n}(items)\n\n" for n in range(padding))
    text = f"def settle(items):\n{body}    raise Overdrawn(total)\n\n\ndef other():\n{body}"
    reply = reply_to(index, text, "Overdrawn", 300, "bank.py")
    assert reply.index("def settle(items):") < reply.index("raise Overdrawn")


def test_neighbours_merge_in_line_order_and_no_passage_is_empty(lexical):
    lines = [f"10:00:00 ERROR {letter * 40} broke" for letter in "ghijklmnopqrstuvwxyz"]
    text = "\n\n\n".join(lines)
    lexical.add(Document("log", text.encode()))
    page = compose(lexical.search("broke"), 5000)
    assert [passage.text for passage in page.passages] == [text]


def test_a_part_of_a_long_line_is_marked_as_such(lexical):
    text = f"{NOISE}10:00:01 INFO {'before, ' * 200}needle{', after' * 200}\n{NOISE}"
    line = reply_to(lexical, text, "needle", 400).split("\n")[1]
    assert (line[:5], line[-1]) == ("101:…", "…")


@pytest.mark.parametrize("before", range(200, 208))
def test_a_match_in_a_long_event_comes_with_the_words_after_it(lexical, before):
    event = f"10:00:01 INFO {'before, ' * before}payout stalled as the vault was shut"
    text = f"{NOISE}{event}{', after' * 200}\n{NOISE}"
    assert "stalled as the vault was shut" in reply_to(lexical, text, "why has the payout stalled")


def test_a_look_up_counts_its_matches_and_those_shown(index):
    text = "".join(
        f"10:00:00 E1234 on disk {n}; E1234 again\nE12345\n{NOISE[:700]}\n" for n in range(33)
    )
    reply = reply_to(index, text, "E1234")
    assert reply.endswith("[33 matches for E1234, 33 shown]")
    assert reply.count(" on disk ") == 33
    short = render(index.search("E1234"), 500)
    assert short.endswith(
        f"[33 matches for E1234, {short.count(' on disk ')} shown; read with grep for all]"
    )


def test_a_count_that_stops_early_says_so(lexical):
    reply = reply_to(lexical, f"10:00:00 E1234 {'x' * 600}\n" * 700, "E1234")
    assert "[At least 500 matches" in reply


def test_a_word_is_not_corrected_to_one_that_is_merely_near(index):
    assert "Also read" not in reply_to(index, "It is increas-\ningly slow.\n", "ingress")


def test_words_stored_after_a_correction_are_known_and_deleted_ones_are_not(lexical):
    assert "as timeout" in reply_to(lexical, "a timeout\n", "timeuot")
    assert "as deadline" in reply_to(lexical, "a deadline\n", "deadlnie")
    assert not lexical.search("timeuot").corrected


@pytest.mark.parametrize("word", ["dépôt", "인증서"])
@pytest.mark.parametrize(("stored", "asked"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_composed_and_decomposed_letters_match_exactly(index, word, stored, asked):
    text = unicodedata.normalize(stored, f"{FILLER}Le {word} est fixé.\n")
    reply = reply_to(index, text, unicodedata.normalize(asked, word))
    assert unicodedata.normalize(stored, word) in reply
    assert reply.startswith("[text:")


@pytest.mark.parametrize("word", ["dépôt", "인증서"])
def test_a_word_that_json_escapes_is_found_as_it_is_typed(index, word):
    text = json.dumps([{"id": n, "note": f"{word} 🙂" if n == 17 else "none"} for n in range(90)])
    reply = reply_to(index, text, word)
    assert reply.startswith("[text:") and json.dumps(word)[1:-1] in reply


@pytest.mark.parametrize(
    ("query", "is_other"),
    [
        ("인증이 왜 실패했나요", True),
        ("Warum ist die Platte voll", True),
        ("comment vider le cache", True),
        ("why is the café closed", False),
        ("de_DE locale", False),
        ("comment parsing", False),
    ],
)
def test_the_english_model_tells_another_language(hybrid, query, is_other):
    hybrid.add(Document("text", FILLER.encode()))
    assert hybrid.search(query).is_other_language == is_other


def test_with_room_every_match_is_shown_whatever_its_case(index):
    text = "".join(f"10:00:00 Wake {'rR'[n % 2]}eason: {n}\n{NOISE[:500]}\n" for n in range(14))
    assert reply_to(index, text, "Wake reason", 20_000).endswith(
        "14 matches for Wake reason, 14 shown]"
    )


def test_a_name_that_is_nowhere_or_only_inside_other_words_is_said_to_be(index):
    text = f"{FILLER}You may redistribute this version.\n"
    assert "Not in the searched text: Redis" in reply_to(
        index, text, "which Redis version is needed"
    )
    assert render(index.search("Redis"), 500).startswith("Only inside longer words: Redis")


def test_a_long_title_keeps_its_page_and_its_own_heading(lexical):
    text = f"# Page 3\n\nOne.\n\n## {'Middle ' * 9}\n\nTwo.\n\n### Fees\n\nA tariff applies.\n"
    assert "] Page 3 > … > Fees\n" in reply_to(lexical, text, "tariff", name="a.pdf")


def test_a_line_of_a_record_comes_with_the_fields_that_name_it(index):
    def rule(n, summary):
        more = {f"field{k}": "nothing of note here" for k in range(8)}
        return {"name": f"rule-{n}", "code": f"X{n}", **more, "summary": summary}

    rules = [rule(n, "forbids wildcards" if n == 17 else "checks style") for n in range(40)]
    assert '"code": "X17"' in reply_to(index, json.dumps(rules, indent=2), "wildcards", 300)


def test_a_request_whose_values_are_nowhere_is_not_called_a_poor_match(hybrid):
    text = f"{FILLER}To reserve a table at a restaurant, give the date and the party's size.\n"
    query = "reserve a table at a restaurant in Yountville on some date, for a party"
    reply = reply_to(hybrid, text, query, name="guide.md")
    assert reply.startswith("Not in the searched text: Yountville\n")


def test_a_name_with_a_capital_inside_is_counted_as_written(lexical):
    text = "class DateTime:\n    kind = datetime\n    zone = datetime.UTC\n"
    assert "[1 match for DateTime," in reply_to(lexical, text, "DateTime")
    assert "[3 matches for datetime," in reply_to(lexical, text, "datetime")


def test_a_section_comes_whole_though_it_spans_several_chunks(index):
    text = f"# One\n\n{FILLER}# Two\n\n{FILLER}A tariff applies.\n\n# Three\n\n{FILLER}"
    lines = text.split("\n")
    first, last = lines.index("# Two") + 1, lines.index("A tariff applies.") + 1
    whole = "\n".join(f"{n}:{lines[n - 1]}" for n in range(first, last + 1))
    reply = reply_to(index, text, "tariff", 5000, "a.md")
    assert reply.startswith(f"[text:{first}-{last}] Two\n{whole}\n[")


def test_a_definition_that_is_only_pointed_to_shows_its_signature_and_no_docstring(lexical):
    steps = "".join(f"    total += step_{n}(items)\n" for n in range(30))
    text = "".join(
        f'def {name}(items):\n    """Start.\n\n    It waives tariffs.\n    """\n{steps}\n\n'
        for name in ("settle", "refund", "cancel")
    )
    reply = reply_to(lexical, text, "which function waives any tariff", 1500, "a.py")
    assert reply.count("def ") == 3
    assert reply.count("It waives") == 1


def test_what_an_earlier_query_has_shown_is_only_pointed_to(lexical):
    steps = "".join(f"    total += step_{n}(items)\n" for n in range(10))
    lexical.add(Document("a", f"def settle(items):\n{steps}    waive(tariff)\n".encode(), "a.py"))
    first = compose(lexical.search("settle"), 2000)
    assert "waive(tariff)" in first.text
    second = compose(lexical.search("waive a tariff for the items"), 2000, shown=first.passages)
    assert second.text == "[a:1-12] settle\n1:def settle(items):"


@given(st.sampled_from(["a.py", "a.md", "a.json", ""]), st.integers(200, 3000), st.data())
def test_a_reply_keeps_to_its_budget_and_each_line_is_what_its_number_says(name, budget, data):
    scraps = ["def f():\n", "    fee = 1\n", "# Fees\n", "\n", "fee 한글. " * 90, NOISE[:300], "{"]
    text = "fee\n" + "".join(data.draw(st.lists(st.sampled_from(scraps), max_size=60)))
    with TemporaryDirectory() as folder, closing(Index(Path(folder, "store.db"))) as index:
        reply = reply_to(index, text, "fee", budget, name)
    assert len(reply.encode()) <= budget
    shown = re.findall(r"(?m)^(\d+):…?(.*?)…?$", reply)
    assert shown
    for number, part in shown:
        assert part in text.split("\n")[int(number) - 1]
