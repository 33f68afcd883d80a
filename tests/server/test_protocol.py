import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from ctxsieve_eval.servers import EXECUTABLE

TWELVE = {
    *(
        "ctx_execute",
        "ctx_execute_file",
        "ctx_batch_execute",
        "ctx_index",
        "ctx_search",
        "ctx_read",
    ),
    *("ctx_fetch_and_index", "ctx_stats", "ctx_doctor", "ctx_purge", "ctx_upgrade", "ctx_insight"),
}


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_gets_a_paraphrase_answered(environ, project_dir, mode):
    async def converse():
        parameters = StdioServerParameters(command=EXECUTABLE, env=environ, cwd=project_dir)
        async with Client(parameters, mode=mode) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == TWELVE
            assert (await client.list_prompts()).prompts == []
            assert (await client.list_resources()).resources == []
            assert (await client.list_resource_templates()).resource_templates == []
            code = "seq -f 'served page %g' 900; echo 'no space left on device'; seq 900"
            await client.call_tool("ctx_execute", {"language": "bash", "code": code})
            return await client.call_tool("ctx_search", {"query": "the disk is full"})

    [block] = asyncio.run(converse()).content
    assert "no space left on device" in block.text


def test_definitions_and_instructions_fit_7000_bytes_and_suit_every_host(start_server, project_dir):
    server = start_server(CONTEXT_MODE_PROJECT_DIR=str(project_dir))
    tools = server.request("tools/list")["tools"]
    sent = json.dumps([{key: tool[key] for key in tool.keys() - {"_meta"}} for tool in tools])
    assert len(sent) + len(server.greeting["instructions"]) <= 7000
    for keyword in ("anyOf", "$ref", '"const"', "additionalProperties"):
        assert keyword not in sent


def test_the_reading_tools_are_loaded_from_the_start_and_nothing_else_is_advertised(server):
    tools = server.request("tools/list")["tools"]
    loaded = {tool["name"] for tool in tools if tool.get("_meta", {}).get("anthropic/alwaysLoad")}
    assert loaded == {"ctx_search", "ctx_read"}
    assert set(server.greeting["capabilities"]) == {"tools"}


def test_bad_calls_are_errors_that_name_the_cause(server):
    for tool, arguments, cause in (
        ("ctx_search", {}, "-32602"),
        ("ctx_search", {"queries": ["a"], "sort": "best"}, "sort"),
        ("ctx_search", {"queries": ["a " * 2000]}, "limit"),
        ("ctx_index", {}, "content or path"),
        ("ctx_index", {"path": "nowhere.md"}, "does not exist"),
        ("ctx_read", {"source": "nothing"}, "no source"),
        ("ctx_purge", {"confirm": True, "scope": "session"}, "sessionId"),
        ("ctx_purge", {"confirm": True, "scope": "project", "sessionId": "a"}, "sessionId"),
    ):
        result = server.result(tool, **arguments)
        assert result.failed
        assert cause in result.text


def test_an_unknown_tool_is_a_protocol_error(server):
    with pytest.raises(RuntimeError, match=r"-32602.*Unknown tool ctx_nothing"):
        server.result("ctx_nothing")


def test_arguments_are_accepted_as_models_really_send_them(server):
    server.call("ctx_index", content="alpha words\n", source="notes", unknown="dropped")
    for arguments in (
        {"queries": "alpha"},
        {"queries": '["alpha", "words"]'},
        {"query": "alpha", "limit": "2", "source": None},
    ):
        assert "alpha words" in server.call("ctx_search", **arguments)
    assert "Nothing was erased" in server.call("ctx_purge", confirm="FALSE")
