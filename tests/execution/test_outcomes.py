"""What ctx_execute replies, for each way in which a program can end or print."""

import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from ctxsieve.base.budgets import DIGEST_BYTES
from ctxsieve.base.run import Run
from ctxsieve.store.reading import find
from ctxsieve_eval.servers import McpServer

TOKEN = "ghp_" + "a1B2c3" * 6


def label_of(reply):
    return re.search(r"\w+:\S+#\w{6}", reply.text)[0]


def test_status_and_both_streams_always_show(shell):
    assert shell("echo out; echo err >&2; exit 1") == ("exit 1\nout\n[stderr]\nerr\n", True)
    assert shell("printf out; echo warn >/dev/stderr") == ("exit 0\nout\n[stderr]\nwarn\n", False)
    assert shell("echo last; kill -KILL $$") == ("killed by SIGKILL\nlast\n", True)
    assert shell("true") == ("exit 0\n", False)


def test_output_that_trails_the_shell_is_kept(shell):
    assert shell("echo late > >(sleep 0.01; cat)").text == "exit 0\nlate\n"


def test_large_output_is_digested_and_stays_readable(shell, server):
    first, second = shell("seq 50000"), shell("seq 7 9000", maxBytes="600")
    assert len(first.text.encode()) <= 2 * DIGEST_BYTES
    assert len(second.text.encode()) <= 600
    assert "25000\n25001" in server.call("ctx_read", source=label_of(first), start=25000, end=25001)
    assert "\n7\n8" in "\n" + server.call("ctx_read", source=label_of(second), end=2)


def test_intent_brings_its_passage(shell):
    code = "for n in $(seq 3000); do echo parcel $n went to depot $((n * 7919)); done"
    assert "parcel 1500 went to depot 11878500" in shell(code, intent="depot 11878500").text


def test_a_timeout_keeps_the_budget_and_is_named(shell):
    reply = shell("yes 'a line of output' | head -c 5000000; sleep 60", timeout="700")
    assert reply.failed
    assert "timed out after 700 ms" in reply.text
    assert len(reply.text.encode()) <= 2 * DIGEST_BYTES


def test_input_ends_at_once(shell, server):
    assert shell("cat; echo after").text == "exit 0\nafter\n"
    assert "EOFError" in server.call("ctx_execute", language="python", code="input()")


def test_bad_arguments_name_their_cause(server):
    for arguments, cause in [
        ({"cwd": "nowhere"}, "nowhere does not exist"),
        ({"cwd": "/dev/null"}, "is not a folder"),
        ({"cwd": "a\0b"}, "does not exist"),
        ({"timeout": -1}, "timeout"),
        ({"timeout": "nan"}, "timeout"),
        ({"language": "cobol"}, "must be one of javascript"),
        ({"code": "x" * 1_000_001}, "at most 1000000"),
    ]:
        reply = server.result("ctx_execute", **{"language": "shell", "code": "true"} | arguments)
        assert reply.failed
        assert cause in reply.text


def test_runs_in_the_worktree_and_in_its_subfolders(environ, project_dir, tmp_path):
    git = ["git", "-C", project_dir, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    tree = tmp_path / "tree"
    for command in (["init"], ["commit", "--allow-empty", "-m", "."], ["worktree", "add", tree]):
        subprocess.run([*git, *command], check=True, capture_output=True, env=environ)
    (tree / "sub").mkdir()
    command = [shutil.which("ctxsieve", path=Path(sys.executable).parent), "--retrieval", "bm25"]
    with McpServer(command, tree, environ) as top, McpServer(command, tree / "sub", environ) as sub:
        assert top.call("ctx_execute", language="shell", code="pwd") == f"exit 0\n{tree}\n"
        assert f"{tree}/sub" in top.call("ctx_execute", language="shell", code="pwd", cwd="sub")
        stored = sub.result("ctx_execute", language="shell", code="pwd; seq 9000")
        assert f"{tree}/sub" in top.call("ctx_read", source=label_of(stored), end=1)


def test_progress_frames_and_colour(shell, server):
    frames = r"for n in $(seq 1000); do printf '\r\033[32m%d%%\033(B\033[m' $n; done; echo"
    assert shell(frames).text == "exit 0\n1000%\n"
    shell(r"seq 5000; printf 'quar\033[1mantined\033[0m\n'; seq 5000")
    assert "quarantined" in server.call("ctx_search", queries=["quarantined"]).split("\n", 1)[1]


def test_text_around_binary_output_survives(shell):
    reply = shell(r"echo before; printf '\x89PNG\0\xff\0\n'; echo after; echo why >&2")
    assert reply.text == "exit 0\nbefore\n\ufffdPNG\0\ufffd\0\nafter\n[stderr]\nwhy\n"


def test_an_undecodable_name_and_an_emoji_on_the_limit(shell):
    assert "caf" in shell(r"touch $'caf\xe9\xff'; ls").text
    for padding in range(4):
        reply = shell(f"printf '{'x' * padding}'; yes 🎉 | head -5000 | tr -d '\\n'", maxBytes=500)
        assert "\ufffd" not in reply.text
        assert len(reply.text.encode()) <= 500


def test_one_long_line_is_searchable_in_bounded_passages(shell, server):
    part = 'yes \'{"id":1,"kind":"plain"},\' | head -210000 | tr -d \'\\n\''
    reply = shell(f'{part}; printf \'{{"kind":"albatross"}},\'; {part}')
    found = server.call("ctx_search", queries=["albatross"])
    assert len(reply.text.encode()) <= 2 * DIGEST_BYTES
    assert '"kind":"albatross"' in found
    assert len(found.encode()) < 3000


def test_200_mb_are_counted_read_and_grepped_in_little_memory(shell, server):
    routine = "yes 'GET /health 200 ok' | head -5000000"
    reply = shell(f"echo first; {routine}; echo ERROR disk full; {routine}; echo last >&2")
    assert "10,000,004 lines" in reply.text and '"error" 1]\n1:first\n' in reply.text
    assert "\n5000002:ERROR disk full\n" in reply.text and reply.text.endswith("10000004:last")

    def read(**more):
        return server.call("ctx_read", source=label_of(reply), **more).splitlines()

    assert read(grep="ERROR", context=1)[:3] == [
        "[1 match]",
        "5000001-GET /health 200 ok",
        "5000002:ERROR disk full",
    ]
    assert read(start=5_000_002, end=5_000_003) == ["ERROR disk full", "GET /health 200 ok"]
    code = 'grep -c . "$FILE_CONTENT_PATH"'
    counted = server.call("ctx_execute_file", source=label_of(reply), language="sh", code=code)
    assert counted == "exit 0\n10000004\n"
    assert f"readable: {label_of(reply)}" in server.call("ctx_search", queries=["disk"])
    if sys.platform == "linux":
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        assert int(status.split("VmHWM:")[1].split()[0]) < 200_000


def test_large_outputs_side_by_side_lose_nothing(server):
    half = "yes 'GET /health 200 ok' | head -c 9000000"
    commands = [f"{half}; echo; echo ERROR in {name}; {half}" for name in "abc"]
    server.call("ctx_batch_execute", commands=commands, concurrency=3)
    assert server.call("ctx_read", grep="ERROR in").startswith("[3 matches in 3 of 3")


def test_a_token_that_was_printed_can_be_had_from_memory(shell, server, start_server):
    reply = shell(f"echo {TOKEN} | rev | rev")
    assert TOKEN not in reply.text and "ctx_read with reveal=true" in reply.text
    assert TOKEN in server.call("ctx_read", grep="ghp_", reveal=True)
    assert "[masked:" in start_server().call("ctx_read", grep="ghp_", reveal=True)
    code = 'echo "$FILE_CONTENT" > copy.yml'
    copied = server.call("ctx_execute_file", source="execute:shell", language="sh", code=code)
    assert copied.startswith("exit 0; WARNING: this stored text has [masked:TAG]")


def test_endless_output_is_stopped(shell):
    reply = shell("cat /dev/zero")
    assert reply.failed
    assert "stopped at the output limit of 1 GiB" in reply.text


def test_credentials_never_stay_on_disk(shell, server, tmp_path):
    line = f"echo {TOKEN} postgres://app:hunter2pw@db/main"
    shell(f"{line}; seq 9000; {line} >&2")
    shell(f"{line}; sleep 60", background=True, timeout=200)
    server.call("ctx_batch_execute", commands=[{"label": TOKEN, "command": line}], queries=TOKEN)
    assert "app:[masked:" in server.call("ctx_search", queries=["postgres"])
    server.__exit__()
    for path in (tmp_path / "home").rglob("*"):
        if "ctxsieve" in str(path.relative_to(tmp_path)):
            assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
        if path.is_file():
            assert not re.search(f"{TOKEN[4:]}|hunter2pw".encode(), path.read_bytes()), path


def test_programs_do_not_inherit_what_our_libraries_set(start_server):
    server = start_server()
    server.call("ctx_index", content="the heron waits by the river", source="notes")
    assert "heron" in server.call("ctx_search", queries=["which bird is fishing"])
    assert "ORT_" not in server.call("ctx_execute", language="shell", code="env | grep ^ORT_")


def test_a_run_is_stored_with_its_command_folder_and_exit_code(shell, cli, workspace, project_dir):
    code = "seq 9000; exit 3"
    hung = "trap 'exit 0' TERM; seq 9000; sleep 60 & wait"
    labels = [label_of(shell(code)), re.search(r"run#\w+", cli("run", code).stdout)[0]]
    assert {find(workspace, label).run for label in labels} == {Run(code, str(project_dir), 3)}
    assert find(workspace, label_of(shell(hung, timeout=500))).run.exit_code < 0
