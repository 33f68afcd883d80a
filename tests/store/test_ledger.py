from ctxsieve.store import ledger


def test_balances_stay_exact_as_the_ledger_grows_and_is_erased(tmp_path):
    file = tmp_path / "ledger.jsonl"
    for round in range(1, 4):
        for number in range(300):
            ledger.record(file, f"chat{number % 2}", "ctx_execute", returned=3, baseline=10)
        balances = ledger.balances(file)
        assert balances[ledger.PROJECT] == (900 * round, 3000 * round)
        assert balances["chat1"] == (450 * round, 1500 * round)
    ledger.erase(file, "chat0")
    assert ledger.balances(file) == dict.fromkeys((ledger.PROJECT, "chat1"), (1350, 4500))
