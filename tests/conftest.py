"""Every test gets a scratch home and project. Only the cached models are shared."""

import subprocess

import pytest
from hypothesis import settings as hypothesis_settings

from ctxsieve.base.project import project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.store import models
from ctxsieve.store.workspace import Workspace
from ctxsieve_eval.servers import EXECUTABLE, McpServer, scratch_environment

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_models():
    settings = load_settings()
    models.pull(settings, show_progress=False)
    return models.load(settings)


@pytest.fixture
def environ(tmp_path, real_models):
    return scratch_environment(tmp_path / "home", throttle=True)


@pytest.fixture
def project_dir(tmp_path):
    (tmp_path / "project").mkdir(exist_ok=True)
    return tmp_path / "project"


@pytest.fixture
def settings(environ):
    return load_settings(environ)


@pytest.fixture
def workspace(settings, project_dir):
    return Workspace(settings, project_at(settings, project_dir))


@pytest.fixture
def cli(environ, project_dir):
    def run(*args, input=None, cwd=project_dir):
        return subprocess.run(
            [EXECUTABLE, *map(str, args)],
            input=input or "",
            cwd=cwd,
            env=environ,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run


@pytest.fixture
def start_server(environ, project_dir):
    """Starts a server, with extra command-line arguments and variables."""
    started = []

    def start(*args, **variables):
        started.append(McpServer([EXECUTABLE, *args], project_dir, environ | variables))
        return started[-1]

    yield start
    for server in started:
        server.__exit__()


@pytest.fixture
def server(start_server):
    return start_server()
