import json
import re
from functools import reduce
from typing import NamedTuple

import pytest
from harness.apis import ToolCall
from harness.model import in_order

from ctxsieve.hosts.records import HOSTS

DIGEST = 4000 + 50  # with the frame that a host puts around it
UNKNOWN_TOOL = re.compile(r"unsupported call|No such tool|Tool \S+ (not found|does not exist)")
SERVER_START_SECONDS = 30


class Client(NamedTuple):
    shell: str
    mcp_name: str
    options: tuple[str, ...] = ()
    resume: tuple[str, ...] | None = ("--continue",)
    command_field: str = "command"
    dispatcher: tuple[str, str] | None = None
    """Where MCP tools are called through `tool_call`: its fields for the name and the arguments."""


_CODEX_APPROVES = 'mcp_servers.ctxsieve.default_tools_approval_mode="approve"'
CLIENTS = {
    "gemini-cli": Client("run_shell_command", "mcp_{}_{}", ("--yolo",), ("--resume", "latest")),
    "codex": Client(
        "exec_command", "mcp__{}.{}", ("-c", _CODEX_APPROVES), resume=None, command_field="cmd"
    ),
    "opencode": Client("bash", "{}_{}"),
    "kilo": Client("bash", "{}_{}"),
    "copilot-cli": Client("bash", "{}-{}"),
    "pi": Client("bash", "mcp__{}__{}"),
    "omp": Client("bash", "mcp__{}_{}"),
    "qwen-code": Client("run_shell_command", "mcp__{}__{}", dispatcher=("name", "arguments")),
    "kimi": Client("Bash", "mcp__{}__{}"),
    "openclaw": Client("exec", "{}__{}", resume=(), dispatcher=("id", "args")),
}


def test_every_host_that_is_called_tested_is():
    assert {host.id for host in HOSTS.values() if host.tested} == {"claude-code", *CLIENTS}


def add_server(machine, host, server):
    path = next(machine.home.rglob(host.server_file))
    if host.id == "codex":
        fields = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
        path.write_text(f"{path.read_text()}\n[mcp_servers.db]\n{fields}")
        return
    settings = json.loads(path.read_text())
    if host.joins_arguments:
        server = {"command": [server["command"], *server["args"]]}
    reduce(dict.get, host.server_key.split("."), settings)["db"] = {**server, **host.server_fields}
    path.write_text(json.dumps(settings))


def shell(client, command, status=0):
    # OpenCode and Qwen Code can lose what a process writes just before it exits.
    command = f"{command} && sleep 0.3 && exit {status}"
    return ToolCall(client.shell, {client.command_field: command, "description": "Build."})


def mcp(client, server, tool, **arguments):
    name = client.mcp_name.format(server, tool)
    if client.dispatcher:
        return ToolCall("tool_call", dict(zip(client.dispatcher, (name, arguments), strict=True)))
    return ToolCall(name, arguments)


def call_once_served(machine, id, *calls, prompt="go"):
    """Each call's result, and all that the model was sent.

    Several clients start the conversation before their servers are up, and the scripted model
    answers at once. So a call is repeated for as long as the client does not know its tool.
    """
    client, results = CLIENTS[id], []

    def script():
        for call in calls:
            for _ in range(SERVER_START_SECONDS):
                result = yield call
                if not UNKNOWN_TOOL.search(result.text):
                    break
                yield shell(client, "sleep 1")
            results.append(result)

    return results, machine.converse(HOSTS[id].program, script(), prompt, client.options).sent()


@pytest.mark.parametrize("id", CLIENTS)
def test_a_client_gets_all_that_its_record_promises(machine, rows_server, id):
    host, client = HOSTS[id], CLIENTS[id]
    machine.run("ctxsieve", "install", id)
    add_server(machine, host, rows_server)
    # Set only after installing, so that a host which filters variables would split the store.
    machine.variables["XDG_DATA_HOME"] = str(machine.home / "data")

    calls = (
        shell(client, "sh build.sh 0", status=3),
        shell(client, "seq -f 'step %g done' 1000"),
        shell(client, "seq -f 'stage %g done' 4000"),
        shell(client, "seq -f 'phase %g done' 1000", status=4),
        mcp(client, "db", "rows", n=800),
        mcp(client, "ctxsieve", "ctx_search", queries=["walrus"]),
        mcp(client, "ctxsieve", "ctx_execute", language="shell", code="pwd"),
    )
    prompt = "Ship the walrus exporter. No toques la carpeta vendor."
    results, sent = call_once_served(machine, id, *calls, prompt=prompt)
    if id == "openclaw":  # which keeps the variable from the server, as we do from the hooks
        machine.variables.clear()
    failed, passed, long, short, rows, search, folder = results
    assert sent.count("rare lines in order") == 1 + sent.count("That output was large")
    assert "No toques la carpeta vendor" in search.text
    assert str(machine.project) in folder.text
    if "shell" in host.condenses:
        assert max(len(result.text) for result in (failed, passed, long, short)) <= DIGEST
        assert "libquartz" in failed.text and failed.failed == (host.layout == "pi.js")
        assert re.search(r"(?i)exit( code:)? 3|dropped the end", failed.text)
        assert re.search(r"(?i)exit( code:)? 4", short.text)
        assert "step ‹1 to 1000› done" in passed.text and not passed.failed
        assert "module 2345" in machine.run("ctxsieve", "search", "compiled module 2345")
        assert "stage 2000 done" in machine.run("ctxsieve", "search", "stage 2000 done")
    else:
        assert "step 500 done" in passed.text
        assert sent.count("That output was large") == ("tool" in host.listens)
    assert "shard seven" in rows.text and not rows.failed
    assert (len(rows.text) <= DIGEST) == ("MCP" in host.condenses)

    if client.resume is not None:
        options = (*client.options, *client.resume)
        sent = machine.converse(host.program, in_order(), "and now?", options).sent()
        assert prompt in sent[sent.index("Record of this conversation") :][:2000]
        assert "Errors not seen resolved" in sent


@pytest.mark.parametrize("id", [id for id in CLIENTS if HOSTS[id].in_project])
def test_an_install_for_one_project_is_found(machine, id):
    machine.run("git", "init")
    machine.run("ctxsieve", "install", id, "--project")
    call = mcp(CLIENTS[id], "ctxsieve", "ctx_search", queries=["walrus"])
    (search,), sent = call_once_served(machine, id, call, prompt="Ship the walrus.")
    assert sent.count("rare lines in order") == 1 + sent.count("That output was large")
    assert "Ship the walrus." in search.text


def test_copilot_cli_leaves_the_other_hosts_hooks_to_them(machine):
    machine.run("git", "init")
    for host in ("copilot-cli", "vscode-copilot", "jetbrains-copilot", "claude-code --project"):
        machine.run("ctxsieve", "install", *host.split())
    calls = in_order(shell(CLIENTS["copilot-cli"], "touch made"))
    assert machine.converse("copilot", calls, "Ship it.").sent().count("rare lines in order") == 1
    journals = "".join(path.read_text() for path in machine.home.rglob("memory/*.jsonl"))
    assert journals.count('"user-prompt"') == journals.count('"category": "command"') == 1


def test_openclaw_works_in_its_workspace_wherever_it_was_started(machine):
    machine.run("ctxsieve", "install", "openclaw")
    machine.started_in = machine.root
    call = mcp(CLIENTS["openclaw"], "ctxsieve", "ctx_execute", language="shell", code="pwd")
    (result,), _ = call_once_served(machine, "openclaw", call)
    assert str(machine.project) in result.text and "was not told" not in result.text


def test_oh_my_pi_condenses_a_call_through_its_device_and_leaves_source_alone(machine, rows_server):
    machine.run("ctxsieve", "install", "omp")
    add_server(machine, HOSTS["omp"], rows_server)
    (machine.project / "wide.txt").write_text("a line of source\n" * 500 + "wide " * 400)
    calls = (
        ToolCall("write", {"path": "xd://mcp__db_rows", "content": '{"n": 9000}'}),
        ToolCall("bash", {"command": "cat wide.txt"}),
    )
    (rows, source), _ = call_once_served(machine, "omp", *calls)
    assert "shard seven" in rows.text and len(rows.text) <= DIGEST
    assert source.text.count("a line of source") == 500
    assert "row 3000 is" in machine.run("ctxsieve", "search", "row 3000")


def test_gemini_condenses_without_any_approval_and_keeps_output_untrusted(machine):
    machine.run("ctxsieve", "install", "gemini-cli")
    machine.configure(".gemini/settings.json", tools={"allowed": ["run_shell_command(sh)"]})
    call = ToolCall("run_shell_command", {"command": "sh build.sh 0"})
    (result,) = machine.converse("gemini", in_order(call)).results
    assert result.text.startswith("<untrusted_context>") and not result.failed
    assert "libquartz" in result.text and len(result.text) <= DIGEST


@pytest.mark.parametrize("id", ["gemini-cli", "opencode", "kilo", "pi", "omp", "kimi"])
def test_an_automatic_compaction_restores_the_task(machine, id):
    client = CLIENTS[id]
    machine.run("ctxsieve", "install", id)
    for file in (".pi/agent/settings.json", ".omp/agent/config.yml"):
        machine.configure(file, compaction={"keepRecentTokens": 1})

    def converse(prompt, *, full_after=None, options=()):
        calls = (
            ToolCall(client.shell, {"command": f"seq {n} 999", "description": "."}, n == full_after)
            for n in range(3)
        )
        options = (*client.options, *options)
        return machine.converse(HOSTS[id].program, in_order(*calls), prompt, options)

    converse(prompt := "Port the walrus job.")
    transcript = converse("More.", full_after=0, options=client.resume)
    if "start" not in HOSTS[id].listens:
        transcript = converse("And?", options=client.resume)
    # The record that came with the resume does not know the second prompt.
    record = transcript.sent().split("Record of this conversation")[-1][:260]
    assert prompt in record and re.search(r'latest: [\\"]+More', record)
    assert '"compaction"' in next(machine.home.rglob("memory/*.jsonl")).read_text()
