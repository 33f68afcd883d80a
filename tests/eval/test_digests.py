import json
import subprocess
import sys
from pathlib import Path

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve_eval.digests import failures, methods

DATASETS = Path(__file__).parents[2] / "datasets"


@pytest.fixture
def evaluate(environ, tmp_path):
    def run(*args):
        command = [Path(sys.executable).with_name("ctxsieve-eval"), *args, "--out", "figures.json"]
        subprocess.run(command, cwd=tmp_path, env=environ, check=True, capture_output=True)
        return json.loads((tmp_path / "figures.json").read_text("utf-8"))

    return run


@pytest.mark.parametrize("split", ["dev", "test"])
def test_digests_keep_the_facts_of_real_failed_runs(evaluate, split):
    suites = evaluate("digest", DATASETS, "--split", split)["suites"]
    assert suites["datasets, many failures"]["ctxsieve"]["median_bytes"] <= 3000
    for scores in suites.values():
        ours = scores.pop("ctxsieve")
        assert ours["shown"] >= 0.93
        assert ours["shown"] > max(baseline["shown"] for baseline in scores.values())


def test_logchunks_lines_count_as_a_terminal_shows_them(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "a.log").write_bytes(
        b"early\r\n" + b"x\n" * 900 + b"\x1b[31mlate\x1b[0m\r\n"
    )
    label = {"log": "a.log", "split": "test", "lines": ["early", "\x1b[31mlate", "\x1b[0m"]}
    (tmp_path / "labels.jsonl").write_text(json.dumps(label))
    score = failures.score(failures.load(tmp_path, "test"), methods.tail, 500)
    assert (score["shown"], score["missed"]) == (0.5, {"a.log": ["early"]})


def test_a_folder_without_labels_is_named(tmp_path):
    with pytest.raises(UserError, match=r"neither failures\.jsonl"):
        failures.load(tmp_path, "test")


def test_scenarios_are_answered_in_a_fiftieth_of_the_bytes(evaluate):
    routes = evaluate("scenarios")["products"]["ctxsieve"]
    assert all(outcome["answered"] for outcome in routes["script"].values())
    for outcomes in routes.values():
        raw, reply = (
            sum(o[key] for o in outcomes.values()) for key in ("raw_bytes", "reply_bytes")
        )
        assert reply <= 0.02 * raw
