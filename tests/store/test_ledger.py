from ctxsieve.store import ledger
from ctxsieve.store.ledger import Entry


def test_balances_stay_exact_as_the_ledger_grows_and_is_erased(tmp_path):
    file = tmp_path / "ledger.jsonl"
    for round in range(1, 4):
        for number in range(300):
            ledger.record(file, f"chat{number % 2}", "ctx_execute", returned=4, baseline=20)
        assert ledger.balances(file) == dict.fromkeys(("chat0", "chat1"), 750 * round)
    ledger.erase(file, "chat0")
    assert ledger.balances(file) == {"chat1": 2250}


def test_subtotals_that_count_bytes_are_not_taken_for_tokens(tmp_path):
    ledger.record(file := tmp_path / "ledger.jsonl", "chat", "host bash", returned=4, baseline=20)
    status = file.stat()
    file.with_suffix(".sums").write_text(f'[{status.st_ino}, {status.st_size}, {{"": [4, 20]}}]')
    assert ledger.balances(file) == {"chat": 5}


def test_a_follow_up_costs_a_turn_unless_it_was_sent_with_another():
    calls = [
        (10.0, "a", "ctx_execute", "#00000a", 0),
        (10.2, "a", "ctx_read", "#00000a", 1),
        (10.4, "a", "ctx_search", "#00000a", 0),
        (10.5, "b", "ctxsieve read", "#00000a", 1),
        (20.0, "a", "ctx_search", "", 0),
        (30.0, "a", "ctx_search", "#00000a", 1),
    ]
    entries = [Entry(time, chat, tool, 0, 1400, 0, source) for time, chat, tool, source, _ in calls]
    charges = list(ledger.charges(entries))
    assert [charge.turns for charge in charges] == [call[-1] for call in calls]
    assert charges[1].saved == -2000


def test_no_word_of_a_label_is_kept(tmp_path):
    file = tmp_path / "ledger.jsonl"
    ledger.record(file, "chat", "ctx_batch_execute", returned=1, source="walrus\nwalrus#00beef")
    assert "walrus" not in file.read_text() and ledger.entries(file)[0].source.endswith("#00beef")
