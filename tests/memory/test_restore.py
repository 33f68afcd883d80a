import os
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from ctxsieve.base.project import project_at
from ctxsieve.hosts.wire import ToolUse
from ctxsieve.memory.capture import events_of, users_words
from ctxsieve.memory.journal import MemoryEvent, Step, Task, forget, remember
from ctxsieve.memory.restore import BUDGET, restore
from ctxsieve.memory.searchable import events, journals
from ctxsieve.store.answers import ask
from ctxsieve.store.workspace import Scope


class Conversation:
    def __init__(self, project, session="s1"):
        self.project, self.session = project, session

    def say(self, text):
        remember(self.project, self.session, MemoryEvent("user-prompt", text))

    def use(self, tool, output="", failed=False, cwd="", **arguments):
        for event in events_of(ToolUse(tool, arguments, output, failed, folder=cwd), self.project):
            remember(self.project, self.session, event)

    def restored(self):
        text = restore(self.project, self.session)
        assert len(text.encode()) <= BUDGET
        return text


@pytest.fixture
def chat(workspace):
    return Conversation(workspace.project)


def test_after_1500_events_the_last_file_and_request_are_named(chat):
    chat.say("Move the scheduler off cron.")
    for number in range(1497):
        chat.use("Edit", file_path=f"src/module_{number}.py")
    chat.say("Now wire up the retry queue.")
    chat.use("Edit", file_path="final.py")
    text = chat.restored()
    assert "Move the scheduler off cron." in text and "Now wire up the retry queue." in text
    assert "newest first: final.py;" in text and " more)" in text


def test_nothing_is_invented(chat):
    chat.say("Split the models.")
    chat.use("Read", file_path="only_read.py")
    chat.use("Edit", file_path="shop/models.py")
    chat.use("Write", file_path=str(chat.project.workdir / "blog/models.py"))
    chat.use("Edit", "not found", failed=True, file_path="never_changed.py")
    chat.use("Bash", "1503 passed, 0 failed", command="pytest")
    chat.use("Bash", "Exit code 1", failed=True, command="which curl")
    chat.say("thanks, looks good")
    assert chat.restored().splitlines()[2:] == [
        chat.restored().splitlines()[2][:5] + ' latest: "Split the models."',
        "Changed files, newest first: blog/models.py; shop/models.py",
    ]


def test_instructions_in_any_language_outlast_many_routine_requests(chat):
    instructions = [
        "Never edit anything under migrations/.",
        "커밋 메시지는 항상 한국어로 작성해 주세요.",
        "金額は整数のセントで保存します。",
        "Käytä sisennyksessä sarkaimia.",
        "Tumia pnpm kusakinisha vifurushi.",
        "Timestamps are stored as UTC.",
    ]
    chat.say("Build the invoicing API.")
    things = ["customer", "order", "refund", "coupon", "address", "shipment", "payment", "tax"]
    jobs = [
        "Add an endpoint that lists each {}.",
        "Write a test for the {} model.",
        "Fix the {} bug.",
    ]
    for number, request in enumerate(job.format(thing) for thing in things for job in jobs * 3):
        if number % 12 == 0:
            chat.say(instructions[number // 12])
        chat.say(f"{request} That is step {number}.")
        chat.use("Edit", file_path=f"src/{number}.py")
    text = chat.restored()
    assert [each for each in instructions if each not in text] == []
    assert "Build the invoicing API." in text and "step 71" in text


def test_an_instruction_after_a_pasted_log_survives(chat):
    pasted = "".join(f"2027-01-02 12:00:{n % 60} GET /api/{n} 500 in {n} ms\n" for n in range(900))
    chat.say(f"Why does this fail?\n{pasted}Lämna databasschemat som det är.")
    assert "Why does this fail?" in chat.restored() and "databasschemat" in chat.restored()


PYTEST = "pytest -x tests/test_a.py"


@pytest.mark.parametrize(
    ("failed", "later", "resolved"),
    [
        (PYTEST, "python -m pytest -q tests/test_a.py 2>&1", True),
        (PYTEST, "ruff check && uv run pytest", True),
        (PYTEST, "pytest -v tests/", True),
        (PYTEST, "set -eo pipefail\npytest | tail\necho done", True),
        ("go test -run TestA ./cart", "go test ./...", True),
        ("npm install && npm test -- cart", "npm test", True),
        ("cd web && npm test", "(cd web && npm test)", True),
        ("cat input | ./solver", "cat input | ./solver", True),
        *((PYTEST, f"pytest {rest}", False) for rest in ("tests/test_b.py", "--version", "--co")),
        *((PYTEST, f"pytest {rest}", False) for rest in ("| tail", "|| true", "&", "; echo $?")),
        *((PYTEST, f"pytest {rest}", False) for rest in ("-k other", "--ignore tests/test_a.py")),
        (PYTEST, "(pytest) | tail", False),
        (PYTEST, "if pytest; then echo ok; fi", False),
        ("pytest", "pytest tests/test_a.py", False),
        *(("npm test", f"npm {rest}", False) for rest in ("-v", "ls", "run lint", "test --help")),
        ("jest cart", "jest -v", False),
        ("node app.js", "node -v", False),
        ("make test", "make", False),
        ("go test -race ./...", "go test ./...", False),
        ("CI=1 npm test", "npm test", False),
        *(("npm test", f"{go} && npm test", False) for go in ("cd web", "pushd web", "cd $APP")),
        ("cd web && npm test", "npm test", False),
        ("ruff check && pytest", "pytest", False),
        ("python - <<E\n1 / 0\nE", "python - <<E\nprint(1)\nE", False),
    ],
)
def test_an_error_is_open_until_its_command_succeeds(chat, failed, later, resolved):
    (chat.project.workdir / "web").mkdir()
    chat.use("Bash", "KeyError: 'total'", failed=True, command=failed)
    chat.use("Bash", command=later)
    assert ("KeyError: 'total'" not in chat.restored()) == resolved
    assert ("error-resolution" in {e.category for e in events(chat.project)}) == resolved


def test_a_long_failure_is_remembered_by_its_errors_and_its_last_line(chat):
    passed = "".join(f"test_error_page_{number} PASSED\n" for number in range(50))
    output = f"{passed}connection refused by db:5432\n{passed}1 of 101 tests did not pass"
    chat.use("Bash", output, failed=True, command="./check")
    assert chat.restored().endswith(
        "failed: connection refused by db:5432 1 of 101 tests did not pass"
    )


def test_a_success_counts_only_in_the_folder_of_the_failure(chat):
    (chat.project.workdir / "web").mkdir()
    chat.use("Bash", "1 failing", failed=True, cwd="web", command="npm test")
    chat.use("Bash", command="npm test")
    assert "`npm test` failed in web: 1 failing" in chat.restored()
    chat.use("Bash", cwd="web", command="cd web && npm test")  # the host tells the folder after it
    assert "failing" not in chat.restored()


def test_a_file_that_a_command_has_written_counts_as_changed(chat):
    for name in ("edited.py", "untouched.py"):
        (chat.project.workdir / name).touch()
    os.utime(chat.project.workdir / "untouched.py", (0, 0))
    chat.use("Bash", command="sed -i s/a/b/ edited.py >/dev/null; true || echo > untouched.py")
    assert chat.restored().endswith("Changed files, newest first: edited.py")


def test_a_journal_in_the_first_format_opens_whole(chat):
    chat.project.memory.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("first_format.jsonl"), chat.project.memory / "s1.jsonl")
    assert "Port the billing job." in chat.restored()
    assert chat.restored().splitlines()[3:] == [
        "Changed files, newest first: billing.py",
        "Errors not seen resolved: `npm test` failed: Exit code 1 TypeError: 2",
        "Open tasks: port (in progress); ship",
    ]
    chat.use("Bash", command="npm test")
    chat.use("TaskUpdate", taskId="1", status="completed")
    assert chat.restored().endswith("billing.py\nOpen tasks: port (in progress)")


def test_private_text_and_secrets_in_arguments_are_not_kept(chat):
    chat.say(users_words("Use <private>the walrus</private> plan. <private>Or the walrus"))
    chat.use("Bash", "<private>walrus</private>", True, command="./a '<private>walrus</private>'")
    chat.use("TodoWrite", todos=[{"content": "call <private>walrus</private>"}])
    arguments = {"body": '{"password": "walrus7"}', "apiKey": "walrus", "author": "Ann"}
    for event in events_of(ToolUse("mcp__x__post", arguments, is_mcp=True), chat.project):
        remember(chat.project, chat.session, event)
    kept = (chat.project.memory / "s1.jsonl").read_text()
    assert "walrus" not in kept and "Use [private] plan. [private]" in kept and "Ann" in kept


def test_only_open_tasks_are_listed(chat):
    chat.use("TodoWrite", todos=[{"content": "dropped", "status": "pending"}])
    steps = {"parse": "completed", "index": "in_progress", "ship": "pending"}
    chat.use("update_plan", plan=[{"step": step, "status": s} for step, s in steps.items()])
    chat.use("TaskCreate", subject="write docs", taskId="1")
    chat.use("TaskCreate", subject="tag it", taskId="2")
    chat.use("TaskUpdate", taskId="1", status="completed")
    assert chat.restored().endswith("Open tasks: index (in progress); ship; tag it")


def test_a_patch_and_the_branch_of_a_linked_worktree(settings, project_dir, environ):
    git = "git init -q && git -c user.name=t -c user.email=t@t commit -qm x --allow-empty"
    command = f"{git} && git worktree add -qb fix/tax ../linked"
    subprocess.run(command, shell=True, check=True, cwd=project_dir, env=environ)
    chat = Conversation(project_at(settings, project_dir.parent / "linked"))
    chat.use("apply_patch", command="*** Begin Patch\n*** Update File: tax.py\n*** End Patch")
    assert "Branch: fix/tax" in chat.restored() and "tax.py" in chat.restored()


def test_memory_is_searched_within_its_project_and_can_be_forgotten(
    chat, workspace, settings, tmp_path
):
    chat.say("Keep the walrus exporter.")
    Conversation(project_at(settings, tmp_path / "other")).say("The narwhal is a secret.")
    assert "walrus exporter" in ask(workspace, "walrus", Scope("user-prompt", timeline=True)).text
    assert "secret" not in ask(workspace, "narwhal").text
    forget(chat.project, chat.session)
    assert "exporter" not in ask(workspace, "walrus").text and chat.restored() == ""


def test_sessions_that_start_alike_keep_their_own_labels(chat):
    for session in ("01a2d55e-1", "01a2d55e-2", "../../escape"):
        Conversation(chat.project, session).say("hello")
    assert len({journal.name for journal in journals(chat.project)}) == 3


SESSIONS = count()
TEXTS = st.builds(str.__mul__, st.text(), st.integers(1, 60))
DETAILS = TEXTS.map(lambda text: (text, (Step((text,), "."),), (Task("1", text, "pending"),)))


@hypothesis_settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(["user-prompt", "file", "error", "task"]), TEXTS, DETAILS))
)
def test_a_restore_keeps_its_budget(chat, happened):
    session = str(next(SESSIONS))
    for category, text, details in happened:
        remember(chat.project, session, MemoryEvent(category, text, 0, *details))
    assert len(restore(chat.project, session).encode()) <= BUDGET


def test_a_list_item_is_never_quoted_without_its_heading(chat):
    filler = " ".join(f"Background paragraph {n} goes here." for n in range(200))
    chat.say(f"{filler}\nOff limits:\n1. dropping the audit table\n2. force pushing\n{filler}")
    assert "Off limits: 1. dropping the audit table 2. force pushing" in chat.restored()


def test_each_kind_of_call_has_its_category(chat):
    chat.use("Bash", command="git commit -m x")
    chat.use("Bash", command="npm install")
    chat.use("ExitPlanMode", plan="Port the cart.")
    chat.use("ExitPlanMode", "turned down", failed=True)
    chat.use("AskUserQuestion", "Postgres")
    chat.use("Agent", "It is in cart.py.", description="Find the total")
    chat.use("Skill", skill="review")
    chat.use("WebFetch", url="https://docs.example/cart")
    for _ in range(3):
        chat.use("Bash", "1 failed", failed=True, command="pytest")
    assert " ".join(event.category for event in events(chat.project)) == (
        "git env plan rejected-approach decision agent-finding subagent skill external-ref"
        " error iteration-loop"
    )
