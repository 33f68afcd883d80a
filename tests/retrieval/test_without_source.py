"""Searches that name no source."""

from pathlib import Path

import pytest

from ctxsieve_retrieval import Document, Filter, render

OUTPUTS = Path(__file__).parents[2] / "datasets/outputs"
ROUTINE = "".join(f"10:00:{n % 60:02} INFO served page {n} in {n % 7} ms\n" for n in range(200))
FULL = f"{ROUTINE}10:03:00 ERROR write failed: no space left on device\n{ROUTINE}".encode()
TEST = "def test_glaze_is_mixed_{0}():\n    assert mix_glaze({0}).glaze == 'mixed glaze'\n\n\n"
KILN = {
    "tests/test_glaze.py": "".join(TEST.format(n) + "# more\n" * 9 for n in range(70)),
    "docs/glaze.md": "# Mixing glaze in kiln\n\nIn kiln, glaze is mixed first.\n",
    "src/glaze.py": 'def mix_glaze(parts):\n    """Stir the parts."""\n    return sum(parts)\n',
}


def labels(result, most=1):
    return [hit.source.label for hit in result.hits[:most]]


def run(label, text, command="make test", folder="/work"):
    return Document(label, text.encode(), command=command, folder=folder)


def project(files):
    root = "/home/dev/kiln/"
    return [
        Document(f"kiln:{root}{name}", text.encode(), name, root + name)
        for name, text in files.items()
    ]


@pytest.fixture
def used(hybrid):
    """With older sources that hold each word of "the disk is full"."""
    names = ("ledger-runbook.md", "fieldnote-guide.md", "issues-tracker.json")
    hybrid.add(*(Document(name, (OUTPUTS / name).read_bytes()) for name in names))
    notes = (f"The {n}. disk image holds a full copy of chapter {n}.\n\n" for n in range(300))
    hybrid.add(Document("notes", "".join(notes).encode()))
    return hybrid


def test_a_question_in_other_words_finds_the_newest_output(used):
    used.add(Document("build", FULL))
    assert "no space left" in render(used.search("did we run out of storage"), 2000)


def test_the_newest_output_stays_out_of_a_question_that_an_older_source_plainly_answers(used):
    used.add(Document("build", FULL))
    reply = render(used.search("how many server connections does the pooler allow"), 2000)
    assert "allows 240 server connections" in reply
    assert "served page" not in reply


def test_of_equal_matches_the_newest_wins_but_not_one_in_the_background(index):
    for label in ("first", "second", "memory:1"):
        index.add(Document(label, b"the cache is stale\n"))
    assert labels(index.search("stale", Filter(background="memory:"))) == ["second"]


def test_sources_stored_together_are_equally_new(index):
    index.add(*(Document(f"d{n}", b"stale cache" + b" and more" * n) for n in range(8)))
    assert {hit.shares["newest"] for hit in index.search("stale cache").hits} == {0}


def test_a_word_that_names_a_command_points_at_its_output(index):
    index.add(run("a", "the limit is 5 files\n", "rsync --help"))
    index.add(run("b", "the limit is 9 files\n", "curl --help"))
    index.add(run("c", "nothing of the kind\n", "ls"))
    assert labels(index.search("what is the limit on files in rsync")) == ["a"]


def test_the_newest_run_wins_and_an_older_one_says_so(index):
    for n in range(60):
        index.add(run(f"run{n}", f"{ROUTINE[:900]}\nTOTAL coverage {n + 33}%\n"))
    index.add(run("other", "unrelated\n", "ls"))
    reply = render(index.search("TOTAL coverage"), 2000)
    assert reply.startswith("[run59:")
    assert "92%" in reply.partition("(older run")[0]
    assert "(older run; the newest is run59)" in render(index.search("TOTAL", Filter("run0")), 500)


def test_what_only_an_older_run_holds_is_found_and_another_folder_is_no_rerun(index):
    index.add(run("old", "KeyError: 'sku'\n"), run("new", "all passed\n"))
    index.add(run("elsewhere", "all passed\n", folder="/other"))
    assert index.search("KeyError").hits[0].newer_run == "new"
    assert {hit.newer_run for hit in index.search("passed").hits[:2]} == {""}


def test_code_comes_before_its_tests_and_its_manual(hybrid):
    hybrid.add(*project(KILN))
    reply = render(hybrid.search("where does kiln mix the glaze"), 2000)
    assert reply.startswith("[kiln:/home/dev/kiln/src/glaze.py:1")


def test_many_tests_do_not_crowd_out_the_code_and_lead_when_asked_for(index):
    index.add(*project(KILN))
    assert "def mix_glaze(parts):" in render(index.search("where does kiln mix the glaze"), 2000)
    assert "tests/" in labels(index.search("the test that glaze is mixed"))[0]


def test_an_unrelated_question_gets_a_short_reply_that_says_so(used):
    reply = render(used.search("where is the Kalman filter for the gyroscope tuned"), 2000)
    assert reply.startswith("No good match")
    assert len(reply.encode()) <= 600
