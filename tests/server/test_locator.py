"""A server that starts outside any project."""

import asyncio
import json
from pathlib import Path

import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters

from ctxsieve_eval.servers import EXECUTABLE, McpServer

WHERE = {"language": "shell", "code": "pwd"}


@pytest.fixture
def home(environ):
    environ["CTXSIEVE_RETRIEVAL"] = "bm25"
    return Path(environ["HOME"])


@pytest.mark.filterwarnings("ignore:The roots capability")
@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_it_asks_the_client_for_its_roots(environ, home, project_dir, mode):
    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=project_dir.as_uri())])

    async def converse():
        parameters = StdioServerParameters(command=EXECUTABLE, env=environ, cwd=home)
        async with Client(parameters, mode=mode, list_roots_callback=roots) as client:
            return [await client.call_tool("ctx_execute", WHERE) for _ in range(2)]

    for result in asyncio.run(converse()):
        assert result.content[0].text.split()[-1] == str(project_dir)


def test_it_says_so_once_and_then_learns_from_a_hook(environ, home, project_dir, cli):
    with McpServer([EXECUTABLE], home, environ) as server:
        assert "was not told the project" in server.call("ctx_execute", **WHERE)
        assert "was not told" not in server.call("ctx_execute", **WHERE)
        payload = {"session_id": "chat", "cwd": str(project_dir), "prompt": "go"}
        cli("hook", "codex", "userpromptsubmit", input=json.dumps(payload))
        assert server.call("ctx_execute", **WHERE).split()[-1] == str(project_dir)
        server.call("ctx_index", content="a tapir")
    assert "a tapir" in cli("search", "tapir").stdout
    cli("purge", "--session", "chat", "--yes")
    assert "a tapir" not in cli("search", "tapir").stdout


def test_the_folder_that_an_editor_was_launched_from_is_not_the_project(
    start_server, home, project_dir
):
    server = start_server(VSCODE_CWD=str(home))
    assert server.call("ctx_execute", **WHERE).split()[-1] == str(project_dir)
