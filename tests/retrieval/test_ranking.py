"""What the fitted model promises on a project's files, and how it is configured."""

import pytest

from ctxsieve_retrieval import Config, Document, Encoder, Models, render
from ctxsieve_retrieval.config import with_values
from ctxsieve_retrieval.roles import is_test

QUOTA = '''def check_quota(user, size):
    """Refuse an upload that is too large."""
    if size > user.quota:
        raise ValueError(f"upload of {size} bytes exceeds the quota of {user.name}")
    return user.quota - size
'''
FILES = {
    "src/limits.py": QUOTA,
    "src/upload.py": "def upload(user, data):\n" + "    check_quota(user, len(data))\n" * 9,
    "src/backup.py": "def nightly_backup_job():\n    upload(worker, archive_bytes())  # error\n",
    "tests/test_limits.py": "def test_quota():\n" + "    assert check_quota(ann, 1)\n" * 9,
    "docs/quota.md": "# Quota\n\nAn upload exceeds the quota? Raise `QUOTA_MARGIN`.\n",
    "CHANGELOG.md": "# 1.1\n\n- `check_quota` says which upload exceeds the quota.\n",
}


def file(name):
    return Document(name, FILES[name].encode(), name, f"/home/dev/depot/{name}")


@pytest.fixture
def project(index):
    index.add(*map(file, FILES))
    return index


def best(index, query):
    hit = index.search(query).hits[0]
    return hit.source.name, hit.lines[hit.best_line].decode().strip()


def test_a_pasted_error_finds_the_line_that_formats_it(project):
    pasted = "ERROR worker: upload of 5120 bytes exceeds the quota of nightly_backup_job"
    assert best(project, pasted) == ("src/limits.py", QUOTA.splitlines()[3].strip())


def test_a_name_finds_its_definition_before_its_uses_and_tests(project):
    assert best(project, "check_quota") == ("src/limits.py", "def check_quota(user, size):")


def test_a_name_that_only_a_document_has_is_found_there(project):
    assert best(project, "QUOTA_MARGIN")[0] == "docs/quota.md"


def test_a_fragment_needs_the_trigram_list(lexical):
    lexical.add(*map(file, FILES))
    assert best(lexical, "ightl")[0] == "src/backup.py"
    lexical.config = with_values(Config(), {"fusion": {"weights": {"trigram": 0}}})
    assert not lexical.search("ightl").hits


def test_an_edited_file_does_not_take_the_place_of_the_newest_output(project):
    project.add(Document("run", b"the quota is used up\n", command="make"))
    project.add(file("src/upload.py"))
    hits = project.search("quota").hits
    assert [hit.source.label for hit in hits if hit.shares["newest"] > 0] == ["run"]


def test_probabilities_add_up_and_the_greatest_share_comes_first(project):
    result = project.search("where is a large upload refused")
    assert sum(hit.probability for hit in result.hits) == pytest.approx(1)
    assert result.no_answer < 0.5
    for hit in result.hits:
        assert sum(hit.line_probabilities) == pytest.approx(1)
        assert [*hit.shares.values()] == sorted(hit.shares.values(), reverse=True)


@pytest.mark.parametrize(
    ("query", "is_rescored"),
    [("refuse a large video", False), ("how do I raise the margin higher", True)],
)
def test_a_manual_is_rescored_but_not_code(lexical, query, is_rescored):
    lexical.add(*map(file, FILES))
    lexical.config = with_values(Config(), {"ranking": {"settled": 2}})
    lexical.models = Models(reranker=lambda _, passages: [0.5] * len(passages))
    assert ("rescorer" in lexical.search(query).hits[0].shares) == is_rescored


def test_a_word_that_is_nowhere_has_no_answer(project):
    assert project.search("zebraquux").is_weak


def test_the_start_of_a_hash_is_found_however_old_it_is(lexical):
    lexical.add(Document("old", b"built from 7be19f3a2cde41\n"))
    lexical.add(Document("new", b"10:00:00 INFO served a page\n" * 45_000))
    assert lexical.search("7be19f3a").hits[0].source.label == "old"
    assert render(lexical.search("7be19f3b"), 500) == "No match."


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"k": 60}, "unknown setting k"),
        ({"fusion": {"k": "60"}}, "fusion.k must be a number"),
        ({"fusion": {"weights": {"bm26": 1}}}, "unknown setting fusion.weights.bm26"),
        ({"weights": {"hybrid": {"colour": 1}}}, "unknown setting weights.hybrid.colour"),
        ({"fusion": {"lookup": {"bm25": 2.0}}}, "run `ctxsieve-eval tune` again"),
        ({"ranking": {"depth": 40}}, "run `ctxsieve-eval tune` again"),
    ],
)
def test_a_bad_or_old_setting_is_named(values, message):
    with pytest.raises(ValueError, match=message):
        with_values(Config(), values)


def test_a_whole_number_serves_as_k():
    assert with_values(Config(), {"fusion": {"k": 60}}).fusion.k == 60


def test_what_supports_tests_counts_as_a_test():
    paths = [
        "testutil/util.go",
        "internal/testing/fake.go",
        "lib/test_support/a.rb",
        "TestUtils.kt",
    ]
    assert all(map(is_test, paths))
    assert not any(map(is_test, ["src/flask/testing.py", "src/latest.py", "attestation/a.go"]))


def test_a_question_about_code_needs_no_transformer(hybrid, tmp_path):
    hybrid.add(*map(file, FILES))
    hybrid.models = hybrid.models._replace(encoder=Encoder(tmp_path / "would fail to load"))
    assert best(hybrid, "where is a large video refused")[0] == "src/limits.py"
