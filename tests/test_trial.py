"""The trial runs a real Claude Code, here against a scripted model."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from harness.apis import FINAL_ANSWER, ToolCall
from harness.model import scripted_model

from ctxsieve.base.errors import UserError
from ctxsieve_eval.servers import EXECUTABLE
from ctxsieve_eval.trial.tasks import load_tasks

SAMPLE = Path(__file__).parents[1] / "datasets/trial/tasks.toml"
TASK = '[[task]]\nname = "mark"\nkind = "debugging"\nprompt = "--go"\nfiles = []\n'


def test_the_sample_has_a_task_of_each_kind_and_its_bug_is_real():
    tasks = load_tasks(SAMPLE)
    assert [task.kind for task in tasks] == ["debugging", "logs", "data", "repository", "manual"]
    done = subprocess.run(tasks[0].check, shell=True, cwd=SAMPLE.parent, capture_output=True)
    assert b"FAILED (failures=" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "task: Field required"),
        ("[[task]", "line 1"),
        (TASK, "needs an answer or a check"),
        (TASK + 'answer = ["("]', "regular expression"),
        (TASK + 'chek = "true"', "chek"),
        (2 * (TASK + 'check = "true"\n'), "same name"),
    ],
)
def test_a_bad_task_file_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "tasks.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_tasks(tmp_path / "tasks.toml")


def test_each_arm_is_billed_and_judged(environ, tmp_path):
    if not (clients := os.environ.get("CTXSIEVE_TEST_CLIENTS")):
        pytest.skip("CTXSIEVE_TEST_CLIENTS does not name a folder of clients")
    tasks = tmp_path / "tasks.toml"
    tasks.write_text(f'{TASK}check = "test -f mark"\nanswer = ["{FINAL_ANSWER}"]')

    def script():
        """It ends with the first conversation, so the second arm makes no call and fails."""
        yield ToolCall("Bash", {"command": "touch mark"})

    with scripted_model(script()) as (url, transcript):
        access = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        fence = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1"}
        options = [f"--claude={clients}/bin/claude", "--runs=1", f"--out={tmp_path}"]
        done = subprocess.run(
            [f"{EXECUTABLE}-eval", "trial", tasks, *options],
            env=environ | access | fence,
            capture_output=True,
            text=True,
        )
    # The scripted model reports 10 tokens in and 10 out for each turn.
    assert "| All (1) | 120.0; 60.0 (-50%) | 2.0; 1.0 (-50%) | 1; 0 of 1 |" in done.stdout, done
    assert "ctxsieve" not in transcript.sent(0) and "ctxsieve" in transcript.sent(-1)
    assert len(json.loads((tmp_path / "attempts.json").read_text())) == 2
