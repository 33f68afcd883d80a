import re
import subprocess
import sys

import apsw
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ctxsieve.base.errors import UserError
from ctxsieve.base.run import Run
from ctxsieve.store import inbox, refresh
from ctxsieve.store.files.indexing import index_path
from ctxsieve.store.reading import lookup
from ctxsieve.store.wording import as_parameters

LINES = [f"{'ERROR' if n % 7 == 0 else 'INFO'} step {n} 한글" for n in range(1, 2001)]
TEXT = "\n".join(LINES).encode() + b"\n"
reusing = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)


@pytest.fixture
def read(workspace):
    def ask(source="", **question):
        asker = lookup.Asker(as_parameters)
        return str(lookup.answer(workspace, lookup.Question(source, **question), asker))

    return ask


@pytest.fixture(params=["waiting", "indexed"])
def log(request, workspace):
    workspace.deposit("log", TEXT)
    if request.param == "indexed":
        refresh.catch_up(workspace)
    return "log"


def test_ranges_count_from_either_end(read, log):
    assert read(log, start=3, end=4) == "\n".join(LINES[2:4])
    assert read(log, start=-2) == "\n".join(LINES[-2:])
    assert read(log, start=-3, end=-2) == "\n".join(LINES[-3:-1])
    assert read(log, start=-9999, end=1) == LINES[0]
    with pytest.raises(UserError, match="has lines 1-2000"):
        read(log, start=2001)


def test_without_a_range_a_read_is_short_and_says_where_to_go_on(read, log):
    *shown, way_on = (reply := read(log)).split("\n")
    assert 9800 < len(reply.encode()) <= 10_000
    assert shown == LINES[: len(shown)]
    assert way_on.startswith(f"[Continue with start={len(shown) + 1};")


def test_a_long_line_is_read_in_parts(read, workspace):
    workspace.deposit("wide", (line := "가나다" * 900).encode())
    parts, offset = [], 0
    while found := re.search(
        r"\n\[Line 1 .* offset=(\d+)", part := read("wide", offset=offset, max_bytes=999)
    ):
        parts.append(part[: found.start()])
        offset = int(found[1])
    assert "".join(parts) + part == line


@reusing
@given(
    st.sampled_from(["ERROR", r"step 1\d 한", "^INFO.*99 ", r"글\s"]),
    st.integers(0, 4),
    st.integers(500, 9000),
)
def test_paging_through_matches_gives_each_once_with_a_true_total(read, log, grep, context, budget):
    wanted = [n for n, line in enumerate(LINES, 1) if re.search(grep, line)]
    seen, start = [], None
    while True:
        reply = read(log, grep=grep, context=context, max_bytes=budget, start=start)
        assert len(reply.encode()) <= budget
        assert reply.startswith(f"[{len(wanted) - len(seen)} match")
        rows = re.findall(r"(?m)^(\d+)([:-])(.*)", reply)
        assert all(LINES[int(number) - 1] == line for number, _, line in rows)
        seen += [int(number) for number, mark, _ in rows if mark == ":"]
        if not (way_on := re.search(r"Continue with start=(\d+)", reply)):
            break
        start = int(way_on[1])
    assert seen == wanted


def test_grep_writes_as_grep_does(read, workspace):
    workspace.deposit("log", b"a\nhit\nb\nc\nd\nhit\nhit")
    assert (
        read("log", grep="hit", context=1) == "[3 matches]\n1-a\n2:hit\n3-b\n--\n5-d\n6:hit\n7:hit"
    )


@pytest.mark.parametrize(
    ("text", "pattern"), [("cr\xe8me", "cre\u0300me"), ("cre\u0300me", "cr\xe8me")]
)
def test_grep_finds_an_accent_however_it_is_written(read, workspace, text, pattern):
    workspace.deposit("menu", text.encode())
    assert read("menu", grep=pattern) == f"[1 match]\n1:{text}"


def test_a_match_in_a_very_long_line_is_shown(read, workspace):
    workspace.deposit("wide", b"x" * 50_000 + b"needle" + b"y" * 50_000)
    assert re.fullmatch(
        r"\[1 match\]\n1:…x+needley+… \[cut from 100,006 .*", read("wide", grep="needle")
    )


def test_grep_without_a_source_covers_all_from_the_newest(read, workspace, project_dir):
    (project_dir / "a.md").write_text("old words")
    index_path(workspace, project_dir, None)
    (project_dir / "a.md").write_text("ERROR in a file")
    workspace.deposit("old", TEXT)
    refresh.catch_up(workspace)
    workspace.deposit("new", b"ERROR now", run=Run("make", str(project_dir), 2))
    totals, heading, first, *_, others = read(grep="ERROR", max_bytes=2000).split("\n")
    assert re.fullmatch(r"\[287 matches in 3 of 3 sources, \d+ shown\]", totals)
    assert re.fullmatch(r"\[new .*: make\]", heading) and first == "1:ERROR now"
    assert re.fullmatch(r"\[For more.*: old \(285\), new \(1\), a\.md \(1\)\]", others)


@pytest.mark.parametrize("pattern", ["(", "(a|aa)+$", "((a{999}){999}){999}", "(?:a?){50}(?R)b"])
def test_a_bad_or_endless_pattern_gets_an_error(read, workspace, pattern):
    workspace.deposit("log", b"a" * 99 + b"!b")
    with pytest.raises(UserError):
        read("log", grep=pattern)


def test_the_listing_names_runs_and_gives_a_folder_one_row(read, workspace, project_dir):
    for name in "abc":
        (project_dir / f"{name}.md").write_text("words")
    index_path(workspace, project_dir, "docs")
    workspace.deposit("bash#1", b"one\n", run=Run("npm test", str(project_dir / "web"), 1))
    refresh.catch_up(workspace)
    workspace.deposit("bash#2", b"one\ntwo\n", run=Run("make", str(project_dir), 0))
    assert re.sub(r"\d+ s ago", "AGE", read()).split("\n") == [
        "bash#2  2 lines, 8 B, AGE, exit 0: make",
        "bash#1  1 lines, 4 B, AGE, exit 1, in web/: npm test",
        f"docs  folder of 3 files, 15 B, as docs:{project_dir}/…",
    ]


def test_an_edited_file_is_read_as_it_is_even_under_anothers_write_lock(
    read, workspace, project_dir
):
    (project_dir / "a.md").write_text("old words")
    index_path(workspace, project_dir / "a.md", "a")
    (project_dir / "a.md").write_text("newer words")
    assert read("a") == "newer words"
    other = apsw.Connection(str(workspace.project.store))
    other.execute("BEGIN IMMEDIATE")
    assert read("a") == "newer words"


def test_a_read_waits_for_a_pattern_and_then_for_the_end(server, project_dir):
    code = "sleep .3; echo listening; until [ -e stop ]; do sleep .05; done; echo bye; exit 3"
    started = server.call("ctx_execute", language="shell", code=code, background=True, timeout=50)
    label = re.search(r"execute:\S*#\w+", started)[0]
    assert server.call("ctx_read", source=label, waitFor="listen") == (
        "listening\n[Awaited line 1: listening]\n[Running. Continue with start=2]"
    )
    assert server.call("ctx_read", source=label, start=2, timeout=50) == (
        "[No lines after 1]\n[Running. Continue with start=2]"
    )
    assert "running" in server.call("ctx_read")
    (project_dir / "stop").touch()
    assert server.call("ctx_read", source=label, start=2, timeout=60_000) == "bye\n[exit 3]"


def test_a_wait_shows_the_outcome_rather_than_the_beginning(read, workspace):
    workspace.deposit("job", TEXT, run=Run("serve", "/", 4))
    reply = read("job", wait_for="step 1500 ")
    assert LINES[1499] + "\n" in reply and "[Ended with exit 4. Continue with" in reply
    assert read("job", timeout=1).endswith(f"{LINES[-1]}\n[Shown from line 1971]")


def test_the_command_words_its_own_way_on(cli, workspace):
    workspace.deposit("bash#1", TEXT)
    assert cli("read", "bash#1").stdout.splitlines() == LINES
    first = cli("read", "bash#1", "--max-bytes", "8000")
    start = re.search(r"`ctxsieve read 'bash#1' (\d+)`", first.stderr)[1]
    assert cli("read", "bash#1", start).stdout.splitlines() == LINES[int(start) - 1 :]
    assert cli("read", "bash#1", "-1").stdout == LINES[-1] + "\n"
    assert cli("read", "--grep", "step 7 ", "-C1").stdout.count("step") == 3


def test_reading_loads_neither_numpy_nor_a_model(workspace, environ, project_dir):
    workspace.deposit("indexed", TEXT)
    refresh.catch_up(workspace)
    inbox.deposit(workspace.project.inbox, "waiting", TEXT, "s")
    code = "import sys; from ctxsieve.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    for label, unwanted in (("indexed", "numpy"), ("waiting", "apsw")):
        command = [sys.executable, "-c", code, "read", label, "1", "1"]
        printed = subprocess.check_output(command, cwd=project_dir, env=environ, text=True)
        assert printed.startswith(LINES[0]) and unwanted not in printed.split()


@pytest.mark.parametrize("source", ["log", ""])
def test_a_match_gets_as_much_context_as_fits(read, log, source):
    head, *rows = read(source, grep="step 900 ", context=500, max_bytes=2000).splitlines()
    assert head.endswith("with the context that fits]")
    numbers = [int(found[0]) for row in rows if (found := re.match(r"\d+", row))]
    assert len(numbers) > 40 and abs(numbers[0] + numbers[-1] - 2 * 900) <= 1


def test_a_path_starts_from_the_current_folder(cli, project_dir):
    (project_dir / ".git").mkdir()
    (below := project_dir / "pkg/deep").mkdir(parents=True)
    for folder in (project_dir, below):
        (folder / "setup.cfg").write_text(f"name = {folder.name}\n")
    cli("index", ".")
    assert cli("read", "setup.cfg", cwd=below).stdout == "name = deep\n"
    assert cli("read", "../../setup.cfg", cwd=below).stdout == "name = project\n"
    assert "[../../setup.cfg]" in cli("read", "--grep", "project", cwd=below).stdout
    done = cli("read", "deep/setup")
    assert (done.stdout, done.stderr) == ("name = deep\n", "[This is pkg/deep/setup.cfg]\n")


def test_a_file_in_two_indexed_folders_counts_once(server, project_dir):
    (project_dir / "docs").mkdir()
    (project_dir / "docs/limits.md").write_text("Raise nestingLimit with care.\n")
    server.call("ctx_index", path="docs", source="manual")
    server.call("ctx_index", path=".")
    for source in ("", "manual", "docs"):
        found = server.call("ctx_search", queries=["nestingLimit"], source=source)
        assert found.count("with care") == 1 and "1 match " in found
        assert server.call("ctx_read", grep="nesting", source=source).count("with care") == 1


def test_a_misnamed_parameter_is_named(server):
    server.call("ctx_index", content="one\ntwo\n", source="notes")
    assert server.call("ctx_read", source="notes", pattern="tw") == "[1 match]\n2:two"
    assert server.call("ctx_read", source="notes", tail=1).endswith("no such parameter: tail]")
