from ctxsieve.store import ledger


def test_stats_count_fixed_costs_and_turns_and_can_show_a_loss(server):
    server.request("tools/list")
    server.call("ctx_index", content="no space left on device", source="notes")
    server.call("ctx_read", source="notes")
    report = server.call("ctx_stats")
    rows = {
        row[:20].strip(): row[20:].replace(",", "").split() for row in report.splitlines()[3:-1]
    }
    total = rows.pop("total")
    assert rows.keys() == {"ctx_index", "ctx_read", "tool definitions"} and total[3] == "1"
    assert sum(int(row[-1]) for row in rows.values()) == int(total[-1]) < 0
    assert f"cost {-int(total[-1]):,} tokens" in report and "estimate" in report


def test_the_status_line_shows_this_chat_and_the_project(cli, workspace):
    assert cli("statusline").stdout == "ctxsieve: nothing condensed yet\n"
    ledger.record(workspace.project.ledger, "one", "host bash", returned=2000, baseline=18_000)
    ledger.record(workspace.project.ledger, "other", "ctx_read", returned=1400)
    assert cli("statusline", input='{"session_id": "other"}').stdout == (
        "ctxsieve (estimate): cost 2,000 tokens in this chat, saved 3,000 tokens in this project\n"
    )
