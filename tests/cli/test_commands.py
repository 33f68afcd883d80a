import json
import re

from ctxsieve import __version__
from ctxsieve.base.budgets import DIGEST_BYTES

GUIDE = "# Guide\n\n## Retries\n\nSet max_retry_count to 5.\n\n## Logs\n\nThey rotate daily.\n"


def test_index_search_read_stats_purge(cli, project_dir):
    (project_dir / "docs").mkdir()
    (project_dir / "docs/guide.md").write_text(GUIDE)
    assert "Indexed 1 files" in cli("index", "docs", "--ext=md").stdout

    [hit, *_] = json.loads(cli("search", "max_retry", "--json").stdout)["hits"]
    assert hit["title"] == "Guide > Retries"
    assert hit["ranks"]["bm25"] == 1
    assert (
        cli("read", hit["label"], hit["first_line"], hit["last_line"]).stdout == hit["text"] + "\n"
    )
    assert "fuzzy #1" in cli("search", "rotaet", "--explain").stdout

    assert cli("purge").returncode == 1
    assert "Erased 1 sources" in cli("purge", "--yes").stdout
    nothing = cli("search", "max_retry")
    assert (nothing.returncode, "No match" in nothing.stdout) == (0, True)
    assert "ctxsieve search" in cli("stats").stdout


def test_digest_stores_what_it_leaves_out(cli):
    text = "".join(f"compiled unit {n}\n" for n in range(2000)) + "a.c:1: error: boom\n"
    reply = cli("digest", input=text).stdout
    assert "a.c:1: error: boom" in reply
    assert len(reply) <= DIGEST_BYTES + 1
    assert cli("read", re.search(r"digest#\w+", reply)[0], 1).stdout == text
    assert cli("digest", input="short\n").stdout == "short\n"


def test_errors_name_the_cause_without_a_traceback(cli):
    for args, cause in (
        (["index", "missing.md"], "missing.md does not exist"),
        (["read", "missing"], "no source"),
        (["search", "a", "--project", "missing"], "not a folder"),
    ):
        result = cli(*args)
        assert result.returncode == 1
        assert cause in result.stderr
        assert "Traceback" not in result.stderr


def test_version(cli):
    assert cli("--version").stdout == f"ctxsieve {__version__}\n"


def test_doctor_passes_and_then_names_a_damaged_store_with_its_fix(cli, workspace):
    healthy = cli("doctor")
    assert healthy.returncode == 0
    assert all(f"[OK] {part}" in healthy.stdout for part in ("Runtimes", "Models", "Store"))
    assert "with FTS5 and sqlite-vec" in healthy.stdout
    workspace.project.store.write_text("garbage " * 1000)
    broken = cli("doctor")
    assert broken.returncode == 1
    assert re.search(r"\[FAIL\] Store: .*not a database.*Fix", broken.stdout)


def test_text_outside_the_locales_encoding_is_printed_and_accepted(cli, environ, project_dir):
    environ["PYTHONIOENCODING"] = "cp1252"
    (project_dir / "a.md").write_text("인증서", "utf-8")
    cli("index", "a.md", "--source", "notes\udcff")
    assert cli("read", "notes\udcff").stdout == "인증서\n"
    assert "인증서" in cli("search", "인증서", "--source", "\udcff").stdout


def test_data_that_comes_back_whole_can_still_be_searched(cli):
    table = "name,count\n" + "".join(f"tapir{n},{n}\n" for n in range(700))
    assert cli("digest", input=table).stdout == table
    assert "tapir350,350" in cli("search", "tapir350").stdout


def test_indexing_again_with_an_exclusion_drops_the_file(cli, project_dir):
    for name in ("public", "private"):
        (project_dir / f"{name}.md").write_text(f"a {name} narwhal")
    cli("index", ".")
    cli("index", ".", "--exclude", "private.md")
    assert re.findall(r"a (\w+) narwhal", cli("search", "narwhal").stdout) == ["public"]


def test_a_query_is_understood_under_an_ascii_locale(cli, environ, project_dir):
    environ |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (project_dir / "a.md").write_text("We met in Zürich.\n", "utf-8")
    assert "1:We met" in cli("search", "--retrieval=bm25", "--path", "a.md", "Zürich").stdout
    assert "1:We met" in cli("read", "--grep", "Zürich").stdout
