import gzip
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from ctxsieve.base.private import append_record
from ctxsieve.store import ledger, runs

BUILD = "seq -f 'built unit %g' 600; exit 1"
LONG_BUILD = "seq -f 'built unit %g' 9000; exit 1"


def run(server, code, **more):
    """Return the reply and the output's label."""
    reply = server.call("ctx_execute", language="shell", code=code, **more)
    return reply, reply.split('source "')[1].split('"')[0]


def test_it_shows_the_reply_that_was_sent_and_marks_only_lines_that_are_in_it(server, page):
    reply, _ = run(server, LONG_BUILD, intent="unit 450", maxBytes=900)
    [shown] = page().select(".run")
    assert shown.select_one(".reply").text == reply
    assert shown.summary.code.text == LONG_BUILD and "saved" in shown.summary.b.text
    marks = [mark.text for mark in shown.select(".original mark")]
    assert "built unit 450" in marks and all(mark.split()[-1] in reply for mark in marks)
    assert "left off this page" in shown.select_one(".original").text


def test_a_message_given_once_for_many_failures_is_marked(server, page):
    log = Path(__file__).parents[2] / "datasets/outputs/pytest-many-clinic.log"
    reply, _ = run(server, f"cat '{log}'; exit 1")
    marks = [mark.text for mark in page().select(".original mark")]
    assert "KeyError: 'follow_up'" in reply and any("KeyError: 'follow_up'" in m for m in marks)


@pytest.mark.parametrize(("rows", "is_whole"), [(500, True), (5000, False)])
def test_a_file_is_listed_by_its_name_with_its_own_lines(cli, page, project_dir, rows, is_whole):
    text = json.dumps(
        [{"id": number, "name": f"user {number}"} for number in range(rows)], indent=2
    )
    (project_dir / "users.json").write_text(text)
    cli("digest", "users.json")
    shown = page()
    original = shown.select_one(".original").text
    assert shown.select_one(".run code").text == shown.tbody.td.text == "users.json"
    assert '"user 1"' in original and f'"user {rows - 1}"' in original
    assert ("left off" not in original) == is_whole


def test_totals_are_by_program_and_a_script_counts_under_its_tool(server, page):
    run(server, f"cd . && {BUILD}")
    run(server, LONG_BUILD)
    server.call("ctx_execute", language="python", code="for n in range(3000): print([n], 'ok')")
    rows = {row.td.text: row.select("td")[1].text for row in page().select(".ever tbody tr")}
    assert rows == {"seq": "2", "ctx_execute (no stored command)": "1"}


def test_a_private_intent_is_not_kept_with_the_reply(server, workspace):
    run(server, BUILD, intent="<private>walrus</private> zz")
    kept = [file.read_bytes() for file in workspace.project.runs.iterdir()]
    assert kept and not any(b"walrus" in content for content in kept)


@pytest.mark.parametrize("through", ["run", "digest"])
def test_colour_codes_count_towards_what_the_host_would_show(cli, workspace, project_dir, through):
    coloured = "".join(f"\x1b[32mbuilt\x1b[0m \x1b[1munit {n}\x1b[0m\n" for n in range(1500))
    (project_dir / "log").write_text(coloured)
    cli("run", "--", "cat", "log") if through == "run" else cli("digest", input=coloured)
    [entry] = ledger.entries(workspace.project.ledger)
    assert entry.stored < 30_000 < len(coloured) and entry.baseline == 2200


def test_a_search_of_an_output_is_its_follow_up_and_a_search_of_files_is_not(
    server, page, project_dir
):
    run(server, BUILD)
    (project_dir / "notes.md").write_text("The walrus exporter is slow.")
    server.call("ctx_search", queries=["walrus"], path=".")
    assert "follow-ups" not in page().select_one(".run summary").text
    server.call("ctx_search", queries=["built unit 450"])
    assert "follow-ups: 1" in page().select_one(".run summary").text


def test_advice_is_narrow_works_when_pasted_and_is_not_repeated(cli, page, project_dir):
    (project_dir / "검사.py").write_text("for n in range(600): print('unit', n, 'ok')\nexit(1)")
    (project_dir / ".ctxsieve.toml").write_text('leave_alone = ["make"]')
    command = ["python3", "-m", "검사", "🎉"]
    label = cli("run", "--", *command).stdout.split("ctxsieve read ")[1].split()[0]
    assert not page().select("#setting")
    cli("read", label, 1, 600)
    setting = page().select_one("#setting").text
    assert tomllib.loads(setting) == {"leave_alone": ["make", " ".join(command)]}
    (project_dir / ".ctxsieve.toml").write_text(setting)
    assert cli("run", "--", *command).stdout.count("ok\n") == 600
    assert not page().select("#setting")


@pytest.mark.parametrize("code", [LONG_BUILD, "seq -f 'built unit %g' 2400; exit 1"])
def test_no_advice_is_given_where_the_whole_output_would_cost_more(server, page, code):
    server.call("ctx_read", source=run(server, code)[1], start=1, end=700)
    shown = page()
    assert "cost" in shown.select_one(".run summary b").text and not shown.select("#setting")


def test_a_search_shows_its_reply_and_true_reasons(server, page):
    server.call("ctx_index", content="no space left on device", source="notes")
    server.call("ctx_search", queries=["harddisk"], source="notes")
    reply = server.call("ctx_search", queries=["device"], source="notes")
    found, missed = page().select(".search")
    assert found.select_one(".reply").text == reply and "source: notes" in found.summary.text
    assert "word" in found.li.text and "word" not in missed.li.text


def test_a_new_project_says_what_to_do_and_what_is_indexed(cli, page, project_dir):
    assert "ctxsieve install" in page().p.text
    (project_dir / "docs").mkdir()
    (project_dir / "docs/guide.md").write_text("# Guide\n")
    cli("index", "docs")
    assert "folder of 1 file" in page().select_one(".stored").text


def test_a_rerun_that_came_back_whole_is_listed_too(cli, page, project_dir):
    for lines in (900, 3):
        (project_dir / "build.sh").write_text(f"seq -f 'built unit %g' {lines}; exit 1")
        cli("run", "--", "sh build.sh")
    whole, digested = page().select(".run")
    assert whole.code.text == digested.code.text == "sh build.sh"
    assert "whole" in whole.summary.text and "whole" not in digested.summary.text


def test_entries_that_name_no_output_are_matched_with_their_digests(workspace, page):
    project = workspace.project
    runs.keep_reply(project, runs.Sent("bash#00beef", "s", 1, "make", "", "ok", [], 9000, 9000))
    common = {"time": 1, "session": "s", "returned": 1000}
    append_record(project.ledger, {**common, "tool": "host bash", "stored": 9000, "baseline": 9000})
    read = {"tool": "ctx_read", "stored": 0, "baseline": 0, "source": "#00beef", "time": 9}
    append_record(project.ledger, common | read)
    shown = page().select_one(".run")
    assert (shown.code.text, shown.b.text) == ("make", "saved 625 tokens")
    assert "no longer stored" in shown.text


@pytest.mark.parametrize("release", ["format1", "format2"])
def test_what_an_earlier_release_stored_adds_up(workspace, cli, page, release):
    project = workspace.project
    shutil.copytree(Path(__file__).parents[1] / "store" / release, project.folder)
    project.store.write_bytes(gzip.decompress((project.folder / "store.db.gz").read_bytes()))
    shown = page()
    calls = [int(row.select("td")[1].text) for row in shown.select(".ever tbody tr")]
    assert sum(calls) == len(ledger.entries(project.ledger)) > 0
    assert shown.select_one(".ever .headline span").text in cli("stats").stdout
    assert len(shown.select(".run .reply")) == len(runs.replies(project))


def test_a_folder_is_no_place_for_the_page(cli):
    done = cli("insight", "--out", ".")
    assert done.returncode == 1 and "is a folder" in done.stderr


def test_a_loss_can_be_checked_from_its_row_and_its_follow_ups(cli, page, project_dir):
    for name in ("a.py", "b.py"):
        (project_dir / name).write_text("for n in range(600): print('unit', n, 'ok')\nexit(1)")
        label = cli("run", "--", "python3", name).stdout.split("ctxsieve read ")[1].split()[0]
    cli("read", label, 1, 600)
    shown = page()
    assert [row.td.text for row in shown.select(".ever tbody tr")] == [
        "python3 b.py",
        "python3 a.py",
    ]
    loss = shown.select_one(".run")
    assert f"{label} exit 1" in loss.summary.text and "extra turns: 1" in loss.summary.text
    digest, read = (item.text for item in loss.select(".charges li"))
    assert "saved" in digest and "ctxsieve read" in read and "in an extra turn, and cost" in read
