import json
import re
from typing import NamedTuple

import pytest

from ctxsieve.hosts.records import HOSTS
from ctxsieve_eval.replay.apis import ToolCall
from ctxsieve_eval.replay.model import in_order


class Client(NamedTuple):
    shell: str
    mcp_name: str
    options: tuple[str, ...] = ()
    resume: tuple[str, ...] = ("--continue",)
    command_field: str = "command"


CLIENTS = {
    "gemini-cli": Client("run_shell_command", "mcp_{}_{}", ("--yolo",), ("--resume", "latest")),
    "codex": Client("exec_command", "mcp__{}.{}", resume=(), command_field="cmd"),
    "opencode": Client("bash", "{}_{}"),
    "copilot-cli": Client("bash", "{}-{}"),
    "pi": Client("bash", "mcp__{}__{}"),
    "qwen-code": Client("run_shell_command", "mcp__{}__{}"),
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
    if host.id == "opencode":
        server = {"command": [server["command"], *server["args"]]}
    settings[host.server_key]["db"] = {**server, **host.server_fields}
    path.write_text(json.dumps(settings))


@pytest.mark.parametrize("id", CLIENTS)
def test_a_client_gets_all_that_its_record_promises(machine, rows_server, id):
    host, client = HOSTS[id], CLIENTS[id]
    machine.run("ctxsieve", "install", id)
    add_server(machine, host, rows_server)
    # Set only after installing, so that a host which filters variables would split the store.
    machine.variables["XDG_DATA_HOME"] = str(machine.home / "data")

    def shell(command, status=0):
        # OpenCode and Qwen Code can lose what a process writes just before it exits.
        command = f"{command} && sleep 0.3 && exit {status}"
        return ToolCall(client.shell, {client.command_field: command, "description": "Build."})

    def mcp(server, tool, **arguments):
        call = ToolCall(client.mcp_name.format(server, tool), arguments)
        return (
            ToolCall("tool_call", {"name": call.name, "arguments": arguments})
            if id == "qwen-code"
            else call
        )

    calls = in_order(
        shell("sh build.sh 0", status=3),
        shell("seq -f 'step %g done' 1000"),
        shell("seq -f 'stage %g done' 1000"),
        mcp("db", "rows", n=800),
        mcp("ctxsieve", "ctx_search", queries=["walrus"]),
    )
    prompt = "Ship the walrus exporter. No toques la carpeta vendor."
    transcript = machine.converse(host.program, calls, prompt, client.options)
    failed, passed, _, rows, search = transcript.results
    sent = transcript.sent()
    assert sent.count("a script can compute") == 1
    assert "No toques la carpeta vendor" in search.text
    if "shell" in host.condenses:
        assert "libquartz" in failed.text and len(failed.text) <= 4000
        assert re.search(r"(?i)exit( code:)? 3", failed.text) and failed.failed == (id == "pi")
        assert "step 1000 done" in passed.text and len(passed.text) <= 4000 and not passed.failed
        assert "module 2345" in machine.run("ctxsieve", "search", "compiled module 2345")
    else:
        assert "step 500 done" in passed.text
        assert sent.count("That output was large") == 1
    assert "shard seven" in rows.text and not rows.failed
    assert (len(rows.text) <= 4000) == ("MCP" in host.condenses)

    if client.resume:
        options = (*client.options, *client.resume)
        sent = machine.converse(host.program, in_order(), "and now?", options).sent()
        assert prompt in sent[sent.index("Record of this conversation") :][:2000]
        assert "Errors not seen resolved" in sent


def test_gemini_condenses_without_any_approval_and_keeps_output_untrusted(machine):
    machine.run("ctxsieve", "install", "gemini-cli")
    machine.configure(".gemini/settings.json", tools={"allowed": ["run_shell_command(sh)"]})
    call = ToolCall("run_shell_command", {"command": "sh build.sh 0"})
    (result,) = machine.converse("gemini", in_order(call)).results
    assert result.text.startswith("<untrusted_context>") and not result.failed
    assert "libquartz" in result.text and len(result.text) <= 4000


@pytest.mark.parametrize("id", ["gemini-cli", "opencode", "pi"])
def test_an_automatic_compaction_restores_the_task(machine, id):
    client = CLIENTS[id]
    machine.run("ctxsieve", "install", id)
    machine.configure(".pi/agent/settings.json", compaction={"keepRecentTokens": 1})

    def converse(prompt, *, full_after=None, options=()):
        calls = (
            ToolCall(client.shell, {"command": f"seq {n} 999", "description": "."}, n == full_after)
            for n in range(3)
        )
        options = (*client.options, *options)
        return machine.converse(HOSTS[id].program, in_order(*calls), prompt, options)

    converse(prompt := "Port the walrus job.")
    transcript = converse("More.", full_after=0, options=client.resume)
    # The record that came with the resume does not know the second prompt.
    record = transcript.sent().split("Record of this conversation")[-1][:260]
    assert prompt in record and re.search(r'latest: [\\"]+More', record)
