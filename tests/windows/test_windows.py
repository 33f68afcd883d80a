"""What differs on Windows. `.ci/windows` runs this under Wine, so it needs no shared fixture."""

import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ctxsieve.base.private import read_records
from ctxsieve.hosts.records import HOSTS
from ctxsieve_eval.servers import McpServer

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="for Windows")

PROGRAM = [sys.executable, "-m", "ctxsieve"]
LOG = "\r\n".join(
    "error: linker cannot find libquartz" if number == 600 else f"compiled módulo {number}"
    for number in range(1000)
)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "Zoë Smith/my app").mkdir(parents=True)
    return tmp_path / "Zoë Smith"


@pytest.fixture
def place(home):
    """The folder and environment of a new user's programs."""
    system = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP")
    kept = {name: text for name, text in os.environ.items() if name in system or "WINE" in name}
    own = {"USERPROFILE": home, "APPDATA": home / "AppData/Roaming", "CTXSIEVE_DIR": home / "a b"}
    variables = {name: str(path) for name, path in own.items()} | {"CTXSIEVE_RETRIEVAL": "bm25"}
    return {"cwd": home / "my app", "env": kept | variables}


@pytest.fixture
def run(place):
    """Runs ctxsieve with a list of arguments, or a line in cmd."""

    def run(command, **payload):
        is_line = isinstance(command, str)
        done = subprocess.run(
            command if is_line else [*PROGRAM, *command],
            shell=is_line,
            input=json.dumps(payload, ensure_ascii=False).encode(),
            capture_output=True,
            timeout=120,
            **place,
        )
        # `doctor` may miss a runtime here.
        assert not done.stderr and (command == ["doctor"] or not done.returncode), done
        return done.stdout.decode()

    return run


@pytest.fixture
def hook(run, home):
    """Runs the command that `install` has registered with Claude Code."""
    run(["install", "claude-code"])
    hooks = json.loads((home / ".claude/settings.json").read_bytes())["hooks"]

    def hook(event, **fields):
        reply = run(hooks[event][0]["hooks"][0]["command"], session_id="s1", **fields)
        return json.loads(reply).get("hookSpecificOutput", {})

    return hook


def condensed(hook, output, command="npm run build"):
    call = {"tool_name": "PowerShell", "tool_input": {"command": command}}
    reply = hook("PostToolUse", tool_response={"stdout": output, "stderr": ""}, **call)
    return reply["updatedToolOutput"]["stdout"]


def label_in(reply):
    return re.search(r"[\w:]+#[0-9a-f]{6}", reply)[0]


def test_every_host_installs_once_and_leaves_nothing(run, home):
    for folder in (".claude", ".codex", ".gemini", ".cursor", ".vscode", ".pi/agent", ".openclaw"):
        (home / folder).mkdir(parents=True)
        (home / folder / "mine").touch()
    (home / ".gemini/settings.json").write_text('{"theme": "mine"}')  # Antigravity has this folder.
    before = {*home.rglob("*")}
    assert run(["install"]).count("restart") == 7
    assert (home / "AppData/Roaming/Code/User/mcp.json").exists()
    assert run(["install"]).count("nothing to change") == 7
    doctor = run(["doctor"])
    assert "[OK] Hooks: claude-code: server registered; the hook answers" in doctor
    assert not re.search(r"\[FAIL\] (?!Runtimes)", doctor), doctor
    run(["uninstall"])
    assert {path for path in home.rglob("*") if "a b" not in path.parts} == before


def test_the_hooks_of_an_earlier_release_are_replaced(run, home):
    old = {"hooks": [{"command": '"C:/Program Files/ctxsieve.EXE" hook claude-code stop'}]}
    (file := home / ".claude/settings.json").parent.mkdir()
    file.write_text(json.dumps({"hooks": {"Stop": [old, old]}}))
    run(["install", "claude-code"])
    assert file.read_text().count(" hook claude-code ") == len(HOSTS["claude-code"].events)


def test_hooks_condense_and_remember(hook, run):
    hook("UserPromptSubmit", prompt="Nie die Migrationen ändern. 迁移")
    digest = condensed(hook, LOG)
    assert "libquartz" in digest and len(digest) <= 4000
    assert "compiled módulo 777" in run(["search", "módulo 777"])
    assert "ändern. 迁移" in hook("SessionStart", source="compact")["additionalContext"]


def test_a_hook_whose_input_stays_open_answers(place):
    command = [*PROGRAM, "hook", "claude-code", "sessionstart"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes, **place) as process:
        process.stdin.write(b"{}")
        assert b"additionalContext" in process.stdout.read()


def test_the_server_runs_stores_and_searches(place, home):
    (home / "my app/notes.md").write_text("# Café\nThe walrus exporter runs at noon.", "utf-8")
    code = "for n in range(3000): print('línea', n)\nraise SystemExit('disk is full')"
    with McpServer(PROGRAM, **place) as server:
        reply = server.call("ctx_execute", language="python", code=code)
        assert "disk is full" in reply and "exit 1" in reply and len(reply) <= 4000
        assert "línea 1233\n" in server.call("ctx_read", source=label_in(reply), start=1234)
        server.call("ctx_index", path="notes.md")
        assert "at noon" in server.call("ctx_search", queries=["walrus"])
        assert not server.result("ctx_purge", confirm=True, scope="project").failed
        assert "at noon" not in server.call("ctx_search", queries=["walrus"])


@pytest.mark.parametrize("ending", ["timeout", "server"])
def test_a_process_tree_is_ended(place, home, ending):
    code = (
        "import subprocess, sys, time\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])\n"
        "with open('pid', 'w') as file: file.write(str(child.pid))\n"
        "time.sleep(600)"
    )
    limit = {"timeout": 5000} if ending == "timeout" else {"background": True}
    file = home / "my app/pid"
    with McpServer(PROGRAM, **place) as server:
        server.call("ctx_execute", language="python", code=code, **limit)
        assert eventually(lambda: file.exists() and file.read_text())
        if ending == "timeout":
            assert eventually(lambda: not psutil.pid_exists(int(file.read_text())))
    assert eventually(lambda: not psutil.pid_exists(int(file.read_text())))


def test_two_servers_and_hooks_share_one_store(place, hook):
    def work(number):
        hook("UserPromptSubmit", prompt=f"Remember topic{number}.")
        return label_in(condensed(hook, f"{LOG}\r\nmarker{number}", f"make {number}"))

    with McpServer(PROGRAM, **place) as one, McpServer(PROGRAM, **place) as other:
        with ThreadPoolExecutor(4) as pool:
            labels = pool.map(work, range(6))
            for number in range(6):
                (one, other)[number % 2].call("ctx_index", content=f"walrus {number}", source="w")
        for number, label in enumerate(labels):
            for server in (one, other):
                assert f"marker{number}" in server.call("ctx_read", source=label, start=1001)
        assert "walrus 5" in one.call("ctx_read", source="w")
    journals = "".join(path.read_text() for path in place["cwd"].parent.rglob("s1.jsonl"))
    assert all(f"topic{number}" in journals for number in range(6))


def test_records_that_are_appended_at_once_are_all_kept(tmp_path):
    code = (
        "import pathlib, sys\n"
        "from ctxsieve.base.private import append_record\n"
        "for n in range(500): append_record(pathlib.Path(sys.argv[1]), {'n': n})"
    )
    file = tmp_path / "journal"
    writers = [subprocess.Popen([sys.executable, "-c", code, file]) for _ in range(4)]
    assert not any(writer.wait() for writer in writers)
    assert len([*read_records(file)]) == 2000


def test_an_output_that_another_program_has_open_is_searchable(place, hook, home):
    condensed(hook, LOG)
    (item,) = home.rglob("inbox/*.output")
    with item.open("rb"), McpServer(PROGRAM, **place) as server:
        for _ in range(2):
            assert "cannot find libquartz" in server.call("ctx_search", queries=["linker"])


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.1)
    return condition()
