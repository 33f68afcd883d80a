"""The source that comes with failing tests."""

import json
import subprocess
import sys

import pytest

TOKEN = "ghp_" + "a1B2" * 9
SOURCE = f'''
def rounded(amount):
    key = "{TOKEN}"
    return int(amount)


def invoice_total(lines):
    """Add up the lines.

    1
    2
    3
    4
    5
    6
    """
    return rounded(sum(lines))


def unrelated(text):
    return text.upper()
'''
TESTS = """
from billing import invoice_total, unrelated

def test_cents_count():
    assert invoice_total([1.25, 2]) == 3.25

def test_capitals():
    assert unrelated("a") == "A"
"""


@pytest.fixture
def run(hook, environ, project_dir):
    """Gives what the hook adds to a short failing run whose status a pipe has hidden."""
    (shop := project_dir / "shop").mkdir()
    (shop / "billing.py").write_text(SOURCE)
    (shop / "test_billing.py").write_text(TESTS)
    variables = environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-B", "-m", "pytest", "-p", "no:cacheprovider"]
    printed = subprocess.run(
        command, cwd=shop, env=variables, capture_output=True, text=True
    ).stdout

    def added(**reader):
        call = {"tool_name": "Bash", "tool_input": {"command": "cd shop; pytest | tail -50"}}
        reply = hook("posttooluse", tool_response={"stdout": printed}, **call, **reader)
        text = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"] if reply else printed
        assert text.startswith(printed.rstrip())
        return text.removeprefix(printed.rstrip()).strip()

    return added


def test_a_failed_assertion_brings_the_function_that_it_calls_and_that_ones_callee(run):
    source = run()
    assert "[billing.py:7-17]\ndef invoice_total(lines):" in source
    assert "return int(amount)" in source and "unrelated" not in source
    assert "the rest of the docstring" in source and "    6\n" not in source
    assert TOKEN not in source and "never write it back" in source


def test_each_reader_is_given_a_function_once(run):
    assert run() and not run()
    assert "def rounded" in run(agent_id="helper")


def test_a_file_that_the_agent_has_changed_is_not_repeated(run, hook, project_dir):
    edit = {"file_path": str(project_dir / "shop/billing.py")}
    hook("posttooluse", tool_name="Edit", tool_input=edit, tool_response={})
    assert not run()


@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_permission_rules_apply(run, project_dir, verdict):
    (project_dir / ".claude").mkdir()
    rules = {"permissions": {verdict: ["Read(shop/billing.py)"]}}
    (project_dir / ".claude/settings.json").write_text(json.dumps(rules))
    assert not run()


def test_a_link_out_of_the_project_is_not_followed(run, project_dir, tmp_path):
    (file := project_dir / "shop/billing.py").rename(tmp_path / "billing.py")
    file.symlink_to(tmp_path / "billing.py")
    assert not run()
