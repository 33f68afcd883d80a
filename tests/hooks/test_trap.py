import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from ctxsieve.store import inbox, ledger

SANDBOXED = "export SANDBOX_RUNTIME=1"
TASKS = "0b5ad3d2-7c1e-4f0a-9d55-3f6f1f0c2a11/tasks"


@pytest.fixture
def shell(hook, environ, project_dir, tmp_path, log):
    """Runs a command as Claude Code does. Gives its status and what the host reads back."""
    (project_dir / "build.log").write_text(log)
    (project_dir / "build.sh").write_text("cat build.log; exit $1")
    variables = dict(environ)
    environ["CLAUDE_ENV_FILE"] = str(setup := tmp_path / "env.sh")
    hook("sessionstart", source="startup")
    hook("sessionstart", source="compact")
    assert setup.read_text().count("trap '") == 1

    def run(command, program="bash", output=f"{TASKS}/b1.output", before=""):
        script = (
            f"{before}\n{setup.read_text()}\ntrue && eval {shlex.quote(command)} && pwd >/dev/null"
        )
        (path := tmp_path / output).parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            streams = {"stdout": file, "stderr": file}
            done = subprocess.run(
                [program, "-c", script], cwd=project_dir, env=variables, **streams
            )
        return done.returncode, path.read_text()

    return run


@pytest.mark.parametrize("program", [*filter(shutil.which, ["bash", "zsh"])])
def test_a_failure_is_stored_in_its_project_whatever_the_command_changes(
    shell, program, deposited, log
):
    command = "sh build.sh 0; cd /; export HOME=/nowhere PYTHONHOME=/nowhere; set -eu; (exit 42)"
    status, output = shell(command, program)
    assert status == 42 and "libquartz" in output and len(output) < 4000
    assert "read --project" in output  # The agent's next command starts outside the project.
    assert [item.text.decode() for item in deposited()] == [log]


def test_only_the_hosts_own_capture_file_is_touched(shell, log, deposited):
    assert shell("sh build.sh 1", output="project/tasks/b1.output") == (1, log)
    assert shell("sh build.sh 0") == (0, log)
    assert shell("grep '' build.log; test -f 'it'\\''s missing'")[1].strip() == log
    assert not deposited()


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_a_users_own_exit_trap_in_zsh_still_runs(shell, tmp_path):
    status, output = shell("sh build.sh 3", "zsh", before=f"trap 'touch {tmp_path}/bye' EXIT")
    assert status == 3 and len(output) < 4000 and (tmp_path / "bye").exists()


def test_a_users_own_exit_trap_is_kept(shell, log):
    assert shell("sh build.sh 3", before="trap 'echo bye' EXIT") == (3, f"{log}bye\n")


def test_output_waits_in_the_spool_while_the_shell_is_sandboxed(
    shell, hook, project, deposited, log, environ
):
    status, output = shell("sh build.sh 2", before=SANDBOXED)
    assert status == 2 and len(output) < 4000 and not deposited()
    folder = Path(environ["TMPDIR"], f"ctxsieve-{os.getuid()}", project.folder.name)
    spool = project._replace(folder=folder)
    inbox.deposit(spool.inbox, "README.md", b"would replace an indexed file", "s")
    (spool.inbox / "broken.item").write_text(json.dumps([1]))

    hook("posttoolusefailure", tool_name="Bash", tool_input={"command": "make"}, error=output)
    assert [item.text.decode() for item in deposited()] == [log]
    assert ledger.entries(project.ledger)[-1].stored == len(log)
    assert not spool.folder.exists()


def test_with_nowhere_safe_to_store_the_output_stays(shell, project, environ, log):
    project.inbox.write_text("in the way")
    assert shell("sh build.sh 2") == (2, log)
    os.mkdir(shared := f"{environ['TMPDIR']}/ctxsieve-{os.getuid()}")
    os.chmod(shared, 0o777)
    assert shell("sh build.sh 2", before=SANDBOXED) == (2, log)
