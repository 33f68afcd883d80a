import json
import re

import pytest
from execution.helpers import alive, soon


@pytest.fixture
def batch(server):
    return lambda commands, **more: server.result("ctx_batch_execute", commands=commands, **more)


def sections(reply):
    return [body.strip() for body in re.split(r"(?m)^## .*\n", reply.text)[1:]]


def test_commands_run_as_in_bash_each_with_its_status(batch):
    reply = batch(
        [
            "for n in 1 2; do echo $n; done",
            "if true; then echo yes >&2; fi # comment",
            {"label": "sub", "command": "(exit 3)"},
            "cat <<EOF\nhere\nEOF",
        ]
    )
    assert sections(reply) == ["exit 0\n1\n2", "exit 0\n[stderr]\nyes", "exit 3", "exit 0\nhere"]
    assert re.findall(r"## batch:(\w+)#", reply.text) == ["cmd_1", "cmd_2", "sub", "cmd_4"]
    assert not reply.failed
    assert batch("false").failed


def test_in_sequence_the_time_is_shared(batch):
    reply = batch(["echo one", "echo two; sleep 60", "echo three"], timeout=700)
    assert sections(reply)[:2] == ["exit 0\none", "timed out after 700 ms\ntwo"]
    assert sections(reply)[2].startswith("skipped")


def test_in_parallel_commands_overlap_and_keep_their_order(batch):
    waiting = "until [ -e b ]; do sleep 0.01; done; echo a"
    reply = batch([waiting, "touch b; sleep 60", "echo c"], concurrency="2", timeout=1000)
    assert sections(reply) == ["exit 0\na", "timed out after 1,000 ms", "exit 0\nc"]


def test_queries_find_small_and_large_output_within_their_scope(batch, server):
    server.call("ctx_index", content="the walrus sleeps elsewhere", source="notes")
    commands = json.dumps(["echo the pelican is small", "seq 9000; echo a heron; seq 9000"])
    *_, pelican, heron, walrus = sections(batch(commands, queries=["pelican", "heron", "walrus"]))
    assert "the pelican is small" in pelican
    assert "a heron" in heron
    assert "sleeps elsewhere" not in walrus
    assert "sleeps elsewhere" in batch(["true"], queries="walrus", query_scope="global").text


def test_many_large_commands_share_one_budget(batch):
    assert len(batch(["seq 1200"] * 30, concurrency=8, queries=["77"]).text.encode()) <= 40_000
    assert len(batch(["seq 9000"] * 3, queries=["77"], maxBytes=3000).text.encode()) <= 3000


def test_cancelling_also_drops_the_waiting_commands(server, batch, project_dir):
    arguments = {"commands": ["echo $$ > started; sleep 60; touch f", "touch g"]}
    request = server.send("tools/call", name="ctx_batch_execute", arguments=arguments)
    started = project_dir / "started"
    first = soon(lambda: started.exists() and started.read_text())
    server.notify("notifications/cancelled", requestId=request)
    assert soon(lambda: not alive(first))
    assert sections(batch(["sleep 0.3; ls"])) == ["exit 0\nstarted"]


def test_short_output_is_not_repeated_for_its_queries(batch, server):
    assert batch(["echo a pelican"], queries=["pelican", "bird"]).text.count("pelican") == 1
    assert "a pelican" in server.call("ctx_search", queries=["pelican"])
