"""Digests of diffs, histories, documents and other texts that were asked for."""

import difflib
import json
import re
from random import Random

import pytest

from ctxsieve.digest import Output

NAMES = [a + b for a in ("cart", "stock", "wallet", "badge", "inbox") for b in "ghijklmnopqrstuv"]


def diff(name, old, new):
    return "".join(difflib.unified_diff(old, new, f"a/{name}", f"b/{name}"))


def commits(count):
    return "".join(
        f"commit {n:040x}\nAuthor: {'Ann' if n % 4 else 'Bo'} <a@example.com>\n"
        f"Date:   Sat Jan 2 10:27:18 2027 +0000\n\n    Mend error {n}\n\n    3 tests failed.\n\n"
        for n in range(count, 0, -1)
    )


def guide():
    section = "\n\n```sh\n\n# not a heading\n```\n\n" + "Error: it may fail. Retry.\n" * 30
    return "# Guide\n\n" + "\n".join(
        f"## Part {name}{section}\nDo so\nat once,\nand then\nrest.\nThe end.\n" for name in NAMES
    )


def source():
    return "".join(f"def load_{name}(order):\n" + "    step(order)\n" * 20 for name in NAMES)


TEXTS = {
    "guide": guide(),
    "source": source(),
    "history": commits(400),
    "diff": diff("a.txt", [f"{n}\n" for n in range(3000)], [f"{n * 2}\n" for n in range(3000)]),
    "table": "name,size\n" + "".join(f"{name},{n}\n" for n, name in enumerate(NAMES * 30)),
    "json": json.dumps([{"name": name, "size": n} for n, name in enumerate(NAMES * 30)]),
    "numbers": json.dumps([n * 37 % 1000 + 0.125 for n in range(9000)]),
    "matches": "".join(f"src/{name}.py:{n}:    use(x)\n" for name in NAMES for n in range(9)),
    "paths": "".join(f"./src/{name}/file{n}.py\n" for name in NAMES for n in range(9)),
}


@pytest.mark.parametrize("name", TEXTS)
def test_a_large_text_keeps_its_budget(digest_of, name):
    for budget in (1500, 4000, 7000):
        assert 100 < len(digest_of(TEXTS[name], budget=budget).encode()) <= budget


@pytest.mark.parametrize("name", TEXTS)
def test_data_is_taken_for_no_run_and_no_log(name):
    assert Output(TEXTS[name].encode(), failed=False).kind in ("data", "text")


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_text_still_gets_a_digest_whose_numbered_lines_are_true(seed):
    random = Random(seed)
    text = bytearray(list(TEXTS.values())[seed % len(TEXTS)].encode()[: random.randrange(20_000)])
    for _ in range(random.randrange(30)):
        at = random.randrange(len(text) + 1)
        text[at : at + random.randrange(3)] = random.choice([b'"', b"\n", b",", b"[", b"\0", b"\t"])
    budget = random.choice([60, 300, 4000])
    reply = Output(bytes(text), failed=False).digest(budget=budget).text
    assert len(reply.encode()) <= budget
    lines = text.decode().split("\n")
    for number, shown in re.findall(r"(?m)^(\d+): (.{0,30})", reply):
        assert lines[int(number) - 1].startswith(shown)


@pytest.mark.parametrize("seed", range(10))
def test_the_counts_of_a_diff_are_exact(digest_of, seed):
    random, text, expected = Random(seed), "", []
    for name in NAMES[:6]:
        old = [f"{random.choice(['-- ', '++ ', ''])}line {n}\n" for n in range(200)]
        new = [line for line in old if random.random() < 0.9]
        added = [f"++ b/{name} {n}\n" for n in range(random.randrange(1, 40))]
        text += diff(name, old, new + added)
        expected.append(f"\n[{name} +{len(added)} -{len(old) - len(new)};")
    reply = digest_of(text, failed=True)
    assert "diff of 6 files" in reply
    assert all(heading in reply for heading in expected)


def test_a_diff_shows_each_change_under_the_line_that_places_it(digest_of):
    old = [
        f"{line}\n" for name in NAMES for line in (f"{name}:", "  limit: 1", *[f"  x: {name}"] * 9)
    ]
    reply = digest_of(diff("a.yml", old, [line.replace("1", "2") for line in old]), failed=True)
    assert all(f" {name}:\n-  limit: 1\n+  limit: 2" in reply for name in NAMES)


@pytest.mark.parametrize(
    "opening", ["", "diff -r a/x b/x\n", "Only in a: y\n"], ids=["files", "folders", "only"]
)
def test_a_diff_in_the_older_form_is_data_despite_its_exit_status(digest_of, opening):
    reply = digest_of(
        opening + "".join(f"{n}c{n}\n< a {n}\n---\n> b {n}\n" for n in range(1, 900)), failed=True
    )
    assert "100c100\n< a 100\n---\n> b 100" in reply


def test_a_diff_never_shows_a_removal_without_its_replacement(digest_of):
    old = [f"{name} = {n}\n" if n % 8 == 4 else f"{n}\n" for n, name in enumerate(NAMES * 4)]
    text = "".join(diff(x, old, [line.replace("=", "+=") for line in old]) for x in NAMES[:9])
    reply = digest_of(text)
    assert reply.count("\n-") == reply.count("\n+") >= 40


def test_a_lock_file_does_not_crowd_out_the_code(digest_of):
    text = diff("uv.lock", [], [f"hash {n}\n" for n in range(2000)])
    code = [f"step({n})\n" for n in range(250)]
    assert "+step(249)" in digest_of(text + diff("z.py", [], code))


def test_a_history_shows_its_newest_subjects(digest_of):
    reply = digest_of(commits(400))
    assert "400 commits" in reply
    assert "Ann ×300, Bo ×100" in reply
    shown = re.findall(r"Mend error (\d+)", reply)
    assert shown == [str(400 - n) for n in range(len(shown))]
    assert f"[and {400 - len(shown)} more commits" in reply


def test_a_document_shows_its_outline(digest_of):
    reply = digest_of(guide())
    assert all(f": ## Part {name}\n" in reply for name in NAMES)
    assert ": # not a heading" not in reply


def test_source_code_shows_its_definitions(digest_of):
    reply = digest_of(source())
    assert all(f"{21 * n + 1}: def load_{name}(" in reply for n, name in enumerate(NAMES))


def test_numbered_source_shows_its_definitions_too(digest_of):
    lines = [f"{n:6}\t{line}" for n, line in enumerate(source().splitlines(), 1)]
    assert f"841: {lines[840]}\n" in digest_of("\n".join(lines))


def test_matches_are_counted_by_file_and_paths_by_folder(digest_of):
    assert f"\n{NAMES[0]}.py ×9\n  0: use(x)" in digest_of(TEXTS["matches"])
    assert f"\n{NAMES[0]}/ ×9 file0.py" in digest_of(TEXTS["paths"])


def test_a_history_with_statistics_names_the_files(digest_of):
    commit = "commit {0:040x}\nAuthor: dev\n\n    Step {0}\n\n src/part{0}.py | 3 ++-\n\n"
    assert "Step 1 [src/part1.py]" in digest_of("".join(map(commit.format, range(40))))


def test_a_history_names_a_renamed_file_by_its_new_name(digest_of):
    commit = "commit {0:040x}\nAuthor: dev\n\n    Step {0}\n\nR100\told{0}\tnew{0}\nT\tlink\n\n"
    assert "Step 1 [new1, link]" in digest_of("".join(map(commit.format, range(40))))


def test_a_change_that_recurs_does_not_crowd_out_the_others(digest_of):
    old = ["import the_old_name_of_a_library\n", *(f"{n}\n" for n in range(20))]
    new = ["import the_new_name_of_a_library\n", *old[1:]]
    text = "".join(diff(f"{name}.py", old, new) for name in NAMES[:60])
    assert "+limit = 9" in digest_of(text + diff("z.py", old, [*new, "limit = 9\n"]))


def test_a_history_with_patches_names_the_files_of_each_commit(digest_of):
    added = [f"step({n})\n" for n in range(300)]
    text = "".join(
        f"commit {n:040x}\nAuthor: dev\n\n    Step {n}\n\ndiff --git a/{n}.py b/{n}.py\n"
        + diff(f"{n}.py", [], added)
        for n in range(5)
    )
    assert "Step 4 [4.py]" in digest_of(text)


def test_lines_of_context_are_no_matches(digest_of):
    hits = (
        f"a/{x}.py-{n}-    when: 10:15:01\na/{x}.py:{n + 1}:    use(x)\n--\n"
        for x in NAMES
        for n in (3, 30)
    )
    assert "160 matching lines in 80 files" in digest_of("".join(hits))


def test_a_history_drawn_as_a_graph_reads_as_the_plain_one(digest_of):
    lines = commits(400).splitlines()
    graph = "".join(f"{'*' if line.startswith('commit ') else '|'} {line}\n" for line in lines)
    assert digest_of(graph) == digest_of(commits(400))


def test_a_report_that_quotes_definitions_is_no_source_code(digest_of):
    text = "".join(f"a.py:{n}:1: no docstring\ndef load_{x}(order):\n" for n, x in enumerate(NAMES))
    assert "definitions" not in digest_of(text)


def test_an_error_among_matches_is_quoted(digest_of):
    lines = TEXTS["matches"].splitlines()
    lines[300:300] = [*["skipping a folder"] * 5, "grep error, permission denied", *["again"] * 5]
    assert "\n306: grep error, permission denied" in digest_of("\n".join(lines))


@pytest.mark.parametrize(
    "row",
    [
        "{n:011x}a: Downloading {n} MB\n",
        "warning: function load_{n}(order) is undefined\n",
        "## Step {n}\n\nunpacking\n\n",
    ],
)
def test_a_programs_output_that_resembles_a_text_keeps_its_end(digest_of, row):
    text = "starting\n" * 60 + "".join(row.format(n=n) for n in range(900)) + "all is saved\n"
    assert "all is saved" in digest_of(text)
