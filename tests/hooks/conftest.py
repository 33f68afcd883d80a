import json

import pytest

from ctxsieve.base.project import project_at
from ctxsieve.store import inbox

SESSION = "5963eb29-01e1-4b15-94ca-cd3046c1dd75"


@pytest.fixture
def project(settings, project_dir):
    return project_at(settings, project_dir)


@pytest.fixture
def hook(cli, project_dir):
    """Runs a hook as a host does, and gives its reply."""

    def run(event, host="claude-code", **fields):
        payload = {"session_id": SESSION, "cwd": str(project_dir), **fields}
        done = cli("hook", host, event, input=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout.startswith("{") else done.stdout

    return run


@pytest.fixture
def log():
    lines = [f"compiled module {number}" for number in range(1000)]
    lines[600] = "error: linker cannot find libquartz"
    return "\n".join(lines)


@pytest.fixture
def deposited(project):
    return lambda: [inbox.load(path) for path in inbox.waiting(project.inbox)]
