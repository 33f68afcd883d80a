"""A job that is left running can be followed line by line, and purged."""

import asyncio
import re
import time

import pytest
from execution.helpers import soon

from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import SHELL
from ctxsieve.execution.scripts import Script, run_script
from ctxsieve.store import reading, refresh

# Prints on both streams each time that the test makes the next file.
STEPS = """
echo out 0; echo err 0 >&2
for n in 1 2; do
  printf 'half ' ; until [ -e go$n ]; do sleep 0.02; done
  echo err $n >&2; sleep 0.1; echo out $n
done
"""


@pytest.fixture
def job(shell):
    reply = shell(STEPS, background=True, timeout=500)
    assert "start=3;" in reply.text
    assert reply.text.endswith("\nout 0\nerr 0\nhalf \n")
    return re.search(r'"(.+?)"', reply.text)[1]


def test_lines_keep_their_numbers(job, server, project_dir):
    (project_dir / "go1").touch()
    assert "err 1\nhalf out 1" in server.call("ctx_read", source=job, start=3, waitFor="out 1")
    (project_dir / "go2").touch()
    assert soon(lambda: "[exit 0]" in server.call("ctx_read", source=job))
    lines = "out 0\nerr 0\nerr 1\nhalf out 1\nerr 2\nhalf out 2\n[exit 0]"
    assert lines in server.call("ctx_read", source=job)


def test_another_process_sees_it_run(job, cli):
    assert soon(lambda: "err 0" in cli("read", job).stdout)


@pytest.mark.parametrize("where", ["tool", "command line"])
def test_what_is_purged_does_not_come_back(where, job, server, cli, project_dir):
    assert "out 0" in server.call("ctx_read", source=job)
    if where == "tool":
        server.call("ctx_purge", confirm=True)
    else:
        assert cli("purge", "--yes").returncode == 0
    assert "out 0" not in server.call("ctx_read", source=job)
    for name in ("go1", "go2"):
        (project_dir / name).touch()
    assert soon(lambda: "[exit 0]" in server.call("ctx_read", source=job))
    text = server.call("ctx_read", source=job)
    assert "out 2" in text and "out 0" not in text
    assert "echo" not in server.call("ctx_read")


def test_the_clock_may_be_set_back(workspace, project_dir, monkeypatch):
    async def follow(jobs):
        script = Script(SHELL, STEPS, project_dir, None)
        job = await run_script(jobs, workspace, script, 0.2, background=True)
        jobs.background.follow(workspace, "job", job)
        jobs.background.sync()
        refresh.catch_up(workspace)
        earlier = time.time() - 3600
        monkeypatch.setattr(time, "time", lambda: earlier)
        monkeypatch.setattr(time, "time_ns", lambda: int(earlier * 1e9))
        for name in ("go1", "go2"):
            (project_dir / name).touch()
        await job.closed
        jobs.background.sync()
        jobs.close()

    asyncio.run(follow(Jobs(workspace)))
    refresh.catch_up(workspace)
    assert reading.text_of(workspace, "job").endswith(b"half out 2\n[exit 0]\n")


def test_private_text_is_held_back_until_it_closes(shell, server, project_dir):
    code = (
        "echo 'to <private> ok'; printf '<private>\\nplum\\n'; until [ -e go ]; do sleep 0.02; done"
    )
    reply = shell(f"{code}; printf '</private> done'", background=True, timeout=500).text
    label = re.search(r'"(.+?)"', reply)[1]
    for text in (reply, server.call("ctx_read", source=label)):
        assert "to <private> ok" in text and "waits for </private>" in text and "plum" not in text
    (project_dir / "go").touch()
    ended = server.call("ctx_read", source=label, timeout=10_000)
    assert "done\n[exit 0]" in ended and "plum" not in ended
