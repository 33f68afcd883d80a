import apsw
import pytest

from ctxsieve.base.private import read_records
from ctxsieve.base.project import project_at
from ctxsieve.memory.journal import MemoryEvent, remember
from ctxsieve.store import inbox

SECTIONS = "".join(f"# Topic {name}\n\nThe widget {name} is fine.\n\n" for name in "abcdefghijkl")


def test_a_limit_of_ten_gives_ten_passages_within_the_budget(server):
    server.call("ctx_index", content=SECTIONS.replace("fine", "fine.\n" * 60))
    reply = server.call("ctx_search", queries=["widget"], limit=10)
    assert reply.count("] Topic") == 10
    assert len(reply.encode()) <= 2000


def test_only_a_repeated_query_is_reduced_and_then_refused(server):
    server.call("ctx_index", content=SECTIONS)
    replies = [server.result("ctx_search", queries=["widget"]) for _ in range(9)]
    assert replies[0] == replies[2]
    assert all(reply.text.count("] Topic") == 1 for reply in replies[3:8])
    assert replies[8].failed
    assert "ctx_read" in replies[8].text
    for n in range(20):
        assert server.call("ctx_search", queries=[f"widget {n}"]).count("] Topic") > 1


def test_the_incumbents_variables_set_the_throttle(start_server):
    server = start_server(CONTEXT_MODE_SEARCH_BLOCK_AFTER="1")
    server.call("ctx_index", content=SECTIONS)
    assert [server.result("ctx_search", query="widget").failed for _ in range(2)] == [False, True]


def test_unlabelled_content_never_replaces_and_blank_content_is_refused(server):
    server.call("ctx_index", content="first aardvark")
    server.call("ctx_index", content="second aardvark")
    server.call("ctx_index", content="third aardvark", source="kept")
    assert server.result("ctx_index", content=" \n", source="kept").failed
    reply = server.call("ctx_search", queries=["aardvark"])
    assert all(word in reply for word in ("first", "second", "third"))


def test_read_gives_exact_lines_after_a_restart_and_says_where_to_go_on(start_server):
    lines = [f"line {n} 😀" for n in range(1, 3001)]
    with start_server() as first:
        first.call("ctx_index", content="\n".join(lines) + "\n" + "😀" * 2000, source="text")
    server = start_server()
    assert server.call("ctx_read", source="text", start=7, end=1900) == "\n".join(lines[6:1900])
    *shown, note = server.call("ctx_read", source="text", maxBytes=500).split("\n")
    assert shown == lines[: len(shown)]
    assert f"start={len(shown) + 1}" in note
    part, note = server.call("ctx_read", source="text", start=3001, maxBytes=501).split("\n")
    rest = server.call("ctx_read", source="text", start=3001, offset=note.split("=")[-1][:-1])
    assert part + rest == "😀" * 2000
    assert "text  3,001 lines" in server.call("ctx_read")


def test_an_intent_adds_its_passages_after_the_failures(server):
    code = (
        "seq -f 'copied item %g' 2000; echo 'the archive lives in cold storage';"
        " seq -f 'copied item %g' 2000; echo 'main.c:3: error: boom'; exit 2"
    )
    reply = server.result("ctx_execute", language="shell", code=code, intent="where is the archive")
    assert reply.failed
    assert reply.text.index("cold storage") > reply.text.index("main.c:3: error: boom")
    assert len(reply.text.encode()) <= 4000


def test_search_answers_while_another_process_holds_the_write_lock(server, workspace):
    server.call("ctx_index", content=SECTIONS)
    other = apsw.Connection(str(workspace.project.store))
    other.execute("BEGIN IMMEDIATE")
    write = server.send("tools/call", name="ctx_index", arguments={"content": "later words"})
    assert "widget" in server.call("ctx_search", queries=["widget"])
    assert not server.has_answered(write)
    other.close()
    assert not server.receive(write).get("isError")


def test_memory_is_searched_by_category_and_in_time_order(server, workspace):
    remember(workspace.project, "s1", MemoryEvent("decision", "keep the queue in Postgres"))
    server.call("ctx_index", content="The queue has workers.", source="notes")
    assert "notes" not in server.call("ctx_search", queries=["queue"], source="decision")
    reply = server.call("ctx_search", queries=["queue workers"], sort="timeline")
    assert reply.index("Postgres") < reply.index("has workers")


def test_projects_mix_only_when_asked_to(start_server, cli, tmp_path, project_dir):
    (other := tmp_path / "other").mkdir()
    (other / "a.md").write_text("the zeppelin is moored")
    cli("index", other)
    server = start_server(CONTEXT_MODE_PROJECT_DIR=str(project_dir))
    assert "moored" not in server.call("ctx_search", queries=["zeppelin"])
    for project in ("global", str(other)):
        assert "moored" in server.call("ctx_search", queries=["zeppelin"], project=project)


def test_under_a_write_lock_only_a_search_that_names_waiting_output_waits(server, workspace):
    server.call("ctx_index", content=SECTIONS)
    other = apsw.Connection(str(workspace.project.store))
    other.set_busy_timeout(5000)
    other.execute("BEGIN IMMEDIATE")
    inbox.deposit(workspace.project.inbox, "bash#1", b"a tapir", "s")
    reply = server.call("ctx_search", queries=["widget", "topic"])
    arguments = {"query": "tapir", "source": "bash#1"}
    named = server.send("tools/call", name="ctx_search", arguments=arguments)
    assert reply.count("not searchable yet") == 1
    assert "is fine" in reply
    assert not server.has_answered(named)
    other.close()
    assert "a tapir" in server.receive(named)["content"][0]["text"]


@pytest.mark.parametrize("count", [2, 3, 49])
def test_many_queries_keep_to_a_small_budget_and_the_first_is_answered(server, count):
    server.call("ctx_index", content=SECTIONS, source="notes")
    queries = ["widget", " ", *(f"{'인증서 ' * 30}{n}" for n in range(count - 1))]
    for _ in range(5):  # also once the throttle has words to add
        reply = server.call("ctx_search", queries=queries, maxBytes=500, sort="timeline")
        assert len(reply.encode()) <= 500
        assert "is fine" in reply
        assert reply.endswith(f"last {count - 2} queries]") == (count > 2)


def test_the_list_of_sources_keeps_to_the_budget(server):
    for n in range(6):
        server.call("ctx_index", content="words", source=str(n) * 150)
    reply = server.call("ctx_read", maxBytes=500)
    assert len(reply) <= 500
    assert reply.startswith("555")
    assert reply.endswith("and 4 older ones")


def test_odd_arguments_are_understood_or_refused_with_the_cause(server, project_dir):
    (project_dir / "~draft.md").write_text("status 404")
    server.call("ctx_index", path="~draft.md")
    assert "status 404" in server.call("ctx_search", queries=404)
    assert "NUL" in server.call("ctx_index", path="a\0b")
    assert "limit is 200" in server.call("ctx_index", content="words", source="x" * 201)
    assert "limit is 2,000" in server.call("ctx_search", queries="[" * 100_000)


@pytest.mark.parametrize(
    ("broken", "note"), [("store", "is damaged"), ("inbox", "Not stored"), ("", "limit is 2,000")]
)
def test_output_is_shown_even_if_it_cannot_be_stored_or_searched(
    start_server, workspace, broken, note
):
    if broken:
        workspace.project.folder.mkdir(parents=True)
        getattr(workspace.project, broken).write_bytes(b"junk" * 5000)
    server, question = start_server(), "wombat " * (1 if broken else 400)
    code = "seq 5000; echo 'error: no wombat'; exit 3"
    for reply in (
        server.call("ctx_execute", language="shell", code=code, intent=question),
        server.call("ctx_batch_execute", commands=[code], queries=[question]),
    ):
        assert all(words in reply for words in (note, "exit 3", "error: no wombat"))


def test_a_global_search_shows_the_best_projects_and_passes_a_damaged_one(
    start_server, cli, settings, tmp_path, project_dir
):
    for name, words in {"a": "junk", "b": "a ship is painted", "c": "a ship is moored"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.md").write_text(words)
        cli("index", tmp_path / name)
    project_at(settings, tmp_path / "a").store.write_bytes(b"junk" * 5000)
    server = start_server(CONTEXT_MODE_PROJECT_DIR=str(project_dir))
    query = "harbour where the ship is moored"
    reply = server.call("ctx_search", query=query, project="global", maxBytes=900)
    assert all(words in reply for words in ("best 1 of 2", "is damaged", "is moored"))


def test_project_is_refused_where_it_is_not_offered(server):
    server.call("ctx_index", content=SECTIONS)
    reply = server.result("ctx_search", query="widget", project="global")
    assert reply.failed
    assert "project is not offered" in reply.text


def test_a_query_in_another_language_is_told_of_the_multilingual_model(server):
    server.call("ctx_index", content=SECTIONS)
    assert "--model multilingual" in server.call("ctx_search", query="위젯은 괜찮은가요")


def test_the_log_keeps_the_reply_and_its_reasons_but_no_secret(server, workspace):
    server.call("ctx_index", content=SECTIONS, source="notes")
    reply = server.call("ctx_search", query="widget", source="notes")
    server.call("ctx_search", query="widget --password hunter2Xy9")
    logged, _ = read_records(workspace.project.searches)
    assert (logged["reply"], logged["filter"]) == (reply, {"source": "notes"})
    assert "no. 1 by its words" in logged["passages"][0]["why"]
    assert b"hunter2" not in workspace.project.searches.read_bytes()


def test_memory_without_a_hit_is_not_called_an_unknown_source(start_server, workspace):
    remember(workspace.project, "s1", MemoryEvent("decision", "keep the queue in Postgres"))
    server = start_server("--retrieval", "bm25")
    assert server.call("ctx_search", query="zeppelin", source="session-events") == "No match."


def ledger_source(steps=30):
    body = "".join(f"        total += entry_{n}(book)\n\n" for n in range(steps))
    return (
        f"class Ledger:\n    def open(self, book):\n{body}        return total\n\n"
        f'    @locked\n    def settle(self, book):\n        """Refuse an overdraft."""\n{body}'
        "        raise Overdrawn(total)\n\n"
        f"    def close(self, book):\n{body}        return None\n"
    )


def test_one_call_indexes_a_path_and_gives_the_definition_whole(server, project_dir):
    (project_dir / "src").mkdir()
    (project_dir / "src/bank.py").write_text(source := ledger_source(60))
    (project_dir / "src2").mkdir()
    (project_dir / "src2/other.py").write_text("def overdraft():\n    refuse()\n")
    server.call("ctx_index", path="src2")
    reply = server.call("ctx_search", query="when is an overdraft refused", path="src")
    lines = source.split("\n")
    first, last = lines.index("    @locked") + 1, lines.index("        raise Overdrawn(total)") + 1
    numbered = "\n".join(f"{n}:{lines[n - 1]}" for n in range(first, last + 1))
    assert f"[src/bank.py:{first}-{last}] Ledger > settle\n{numbered}" in reply
    assert "other.py" not in reply
    assert str(project_dir) not in reply
    assert server.call("ctx_read", source="src/bank.py", start=first, end=first) == "    @locked"


def test_a_searched_path_stays_current_and_is_stored_once(server, workspace, project_dir):
    (project_dir / "docs").mkdir()
    (project_dir / "docs/a.md").write_text("a tapir")
    server.call("ctx_index", path=".", source="all")
    assert "a tapir" in server.call("ctx_search", query="tapir", path="docs")
    (project_dir / "docs/a.md").write_text("a young tapir")
    assert "a young tapir" in server.call("ctx_search", query="tapir", path="docs/a.md")
    assert len(workspace.catalog.sources()) == 1


def test_a_path_is_searched_whole_though_only_a_part_was_indexed(server, project_dir):
    for name, text in {"a.md": "words", "b.py": "tapir = 1", "vendor/c.py": "okapi = 1"}.items():
        (project_dir / name).parent.mkdir(exist_ok=True)
        (project_dir / name).write_text(text)
    server.call("ctx_index", path=".", extensions="md")
    assert "tapir = 1" in server.call("ctx_search", query="tapir", path=".")
    assert "okapi = 1" in server.call("ctx_search", query="okapi", path="vendor")


def test_a_path_without_text_is_an_error_that_names_the_cause(server, project_dir):
    (project_dir / "empty").mkdir()
    for path, cause in {"nowhere": "does not exist", "empty": "no file to index"}.items():
        reply = server.result("ctx_search", query="tapir", path=path)
        assert reply.failed
        assert cause in reply.text


def test_the_command_line_searches_a_path_and_explains(cli, project_dir):
    (project_dir / "bank.py").write_text(ledger_source())
    assert "] Ledger > settle\n" in cli("search", "--path", "bank.py", "Overdrawn").stdout
    assert "log-odds:" in cli("search", "--path", ".", "--explain", "Overdrawn").stdout


def test_an_intent_does_not_wait_out_a_suspended_writer(server, workspace):
    server.call("ctx_index", content=SECTIONS)
    other = apsw.Connection(str(workspace.project.store))
    other.set_busy_timeout(5000)
    other.execute("BEGIN IMMEDIATE")
    code = "seq -f 'copied item %g' 9000"
    run = server.send(
        "tools/call",
        name="ctx_execute",
        arguments={"language": "shell", "code": code, "intent": "item 77"},
    )
    # A write gives up only after its full wait, so the intent must be answered before it.
    write = server.send("tools/call", name="ctx_index", arguments={"content": "later words"})
    assert "not searchable yet" in server.receive(run)["content"][0]["text"]
    assert not server.has_answered(write)
    other.close()


def test_a_path_outside_the_project_is_searched_only_once_it_is_indexed(
    server, cli, project_dir, tmp_path
):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.md").write_text("a tapir")
    (project_dir / "link").symlink_to(outside)
    for path in (outside, outside / "a.md", "../outside", "link", "link/a.md"):
        result = server.result("ctx_search", query="tapir", path=str(path))
        assert result.failed and "outside the project" in result.text
    assert "Nothing is stored" in server.call("ctx_read")
    server.call("ctx_index", path=str(outside), extensions="md")
    (outside / "b.txt").write_text("another tapir")
    reply = server.call("ctx_search", query="tapir", path=str(outside))
    assert "a tapir" in reply and "another" not in reply
    assert "another tapir" in cli("search", "tapir", "--path", outside).stdout
