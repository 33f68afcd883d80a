import os
import shutil
import subprocess
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from ctxsieve.memory.journal import remember
from ctxsieve.reports.stats import amount

MARKUP = "<img src=x onerror=\"document.title='ran'\"></pre><script>document.title='ran'</script>"
BUILD = f"seq -f 'built unit %g' 900; cat <<'END'\nerror: {MARKUP}\nEND\nexit 1"

# Lays the page out at a width, with every run open, and writes down what a reader would see.
MEASURE = """<iframe src="{page}" width={width} height=900 onload="
  const page = this.contentDocument;
  page.querySelectorAll('details').forEach(details => details.open = true);
  const panes = [...page.querySelectorAll('.run pre')].map(pane => pane.getBoundingClientRect());
  const stacked = panes[1].top > panes[0].bottom;
  const overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  document.title = `${{page.title}}, stacked ${{stacked}}, overflows ${{overflows}}`
"></iframe>"""


@pytest.fixture
def page(cli, tmp_path):
    def write():
        assert cli("insight", "--out", tmp_path / "page.html").returncode == 0
        return BeautifulSoup((tmp_path / "page.html").read_text("utf-8"), "html.parser")

    return write


def test_it_shows_the_reply_that_was_sent_and_marks_only_lines_that_are_in_it(server, page):
    reply = server.call(
        "ctx_execute", language="shell", code=BUILD, intent="unit 450", maxBytes=900
    )
    [run] = page().select(".run")
    assert run.select_one(".reply").text == reply
    assert run.summary.code.text.startswith("seq -f") and "saved" in run.summary.b.text
    marks = [mark.text for mark in run.select(".original mark.whole")]
    assert "built unit 450" in marks and all(mark in reply for mark in marks)
    assert "left off this page" in run.select_one(".original").text


def test_a_message_given_once_for_many_failures_is_marked_where_it_first_occurs(server, page):
    log = Path(__file__).parents[2] / "datasets/outputs/pytest-many-clinic.log"
    reply = server.call("ctx_execute", language="shell", code=f"cat '{log}'; exit 1")
    marks = [mark.text for mark in page().select(".original mark")]
    assert "KeyError: 'follow_up'" in reply
    assert sum(mark.split() == ["E", "KeyError:", "'follow_up'"] for mark in marks) == 1


def test_a_private_intent_is_not_kept_with_the_reply(server, workspace):
    server.call("ctx_execute", language="shell", code=BUILD, intent="<private>walrus</private> zz")
    kept = [file.read_bytes() for file in workspace.project.runs.iterdir()]
    assert kept and not any(b"walrus" in content for content in kept)


def test_follow_ups_can_turn_a_saving_into_a_cost_and_suggest_the_setting(server, page):
    reply = server.call("ctx_execute", language="shell", code="seq -f 'built unit %g' 900; exit 1")
    server.call("ctx_read", source=reply.split('"')[1], start=1, end=900)
    shown = page()
    assert "cost" in shown.select_one(".run summary b").text
    assert "had 1" in shown.select_one(".run summary small").text
    assert 'leave_alone = ["seq"]' in shown.text


def test_a_search_shows_its_reply_and_its_reasons(server, page):
    server.call("ctx_index", content="no space left on device", source="notes")
    reply = server.call("ctx_search", queries=["device"], source="notes")
    [search] = page().select(".search")
    assert search.select_one(".reply").text == reply
    assert "source: notes" in search.summary.text and "by its words" in search.li.text


def test_an_empty_project_says_what_to_do_and_a_run_from_the_terminal_counts(cli, page):
    assert "ctxsieve install" in page().li.text
    cli("run", "--", "seq -f 'built unit %g' 900; exit 1")
    assert "seq -f" in page().select_one(".run summary").text
    assert "ctxsieve run" in cli("stats").stdout


def test_a_rerun_that_came_back_whole_is_listed_too(cli, page, project_dir):
    for lines in (900, 3):
        (project_dir / "build.sh").write_text(f"seq -f 'built unit %g' {lines}; exit 1")
        cli("run", "--", "sh build.sh")
    shown = page()
    assert [len(shown.select(kind)) for kind in (".run", ".whole-run")] == [1, 1]
    assert shown.select_one(".whole-run code").text == "sh build.sh"


def test_a_folder_is_no_place_for_the_page(cli):
    done = cli("insight", "--out", ".")
    assert done.returncode == 1 and "is a folder" in done.stderr


def test_sizes_are_rounded_into_the_right_unit():
    assert [*map(amount, (999, 12_400, 999_400, 999_700))] == [
        "999 B",
        "12.4 KB",
        "999.4 KB",
        "1.0 MB",
    ]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize(("width", "stacked"), [(1300, "false"), (400, "true")])
def test_in_a_browser_it_fits_the_window_and_stored_text_stays_text(
    server, workspace, environ, tmp_path, page, width, stacked
):
    server.call("ctx_execute", language="shell", code=BUILD)
    server.call("ctx_index", content="words", source=MARKUP)
    server.call("ctx_search", queries=[MARKUP])
    remember(workspace.project, "s1", "decision", MARKUP)
    written = page()
    assert not written.select("script, img, link, [src], [href]")
    assert written.text.count(MARKUP) >= 5  # label, digest, original, query, memory

    (frame := tmp_path / "frame.html").write_text(MEASURE.format(page="page.html", width=width))
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/browser"]
    flags += ["--allow-file-access-from-files"] + ["--no-sandbox"] * (os.geteuid() == 0)
    del environ["TMPDIR"]  # too long a path for the browser's socket
    shown = subprocess.run(
        ["chromium", *flags, "--dump-dom", frame.as_uri()], env=environ, capture_output=True
    )
    title = BeautifulSoup(shown.stdout, "html.parser").title.text
    assert title == f"ctxsieve: project, stacked {stacked}, overflows false"
