"""No process or scratch file outlives its use."""

import re
import signal
from pathlib import Path

import psutil
import pytest
from execution.helpers import alive, soon

# A plain child, one in a group of its own, one that ignores SIGTERM, one with no environment, and
# a daemon that has left the session and its parent.
FAMILY = """
sleep 60 & echo $! >> pids
timeout 60 sleep 60 & echo $! >> pids
(trap '' TERM; exec sleep 60) & echo $! >> pids
env -i sleep 60 & echo $! >> pids
(setsid sleep 60 >/dev/null 2>&1 & echo $! >> pids)
echo $$ >> pids; echo $0 > script; sleep 60; touch after
"""


class Family:
    def __init__(self, server, folder, **more):
        arguments = {"language": "shell", "code": FAMILY} | more
        self.request = server.send("tools/call", name="ctx_execute", arguments=arguments)
        script = folder / "script"
        assert soon(lambda: script.exists() and script.read_text())
        self.folder = folder
        self.script = Path(script.read_text().strip())
        self.pids = (folder / "pids").read_text().split()

    def is_gone(self):
        ended = soon(lambda: not any(map(alive, self.pids)) and not self.script.exists())
        return ended and not (self.folder / "after").exists()


def test_cancelling_ends_the_tree(server, shell, project_dir):
    family = Family(server, project_dir)
    server.notify("notifications/cancelled", requestId=family.request)
    assert family.is_gone()
    assert shell("echo next").text == "exit 0\nnext\n"


def test_a_timeout_ends_the_tree_and_no_other_job(server, shell, project_dir):
    other = shell("echo $$; sleep 60", background=True, timeout=200).text.split()[-1]
    assert Family(server, project_dir, timeout=1000).is_gone()
    assert alive(other)


@pytest.mark.parametrize("how", ["end of input", signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_the_server(server, project_dir, how):
    family = Family(server, project_dir)
    guard_and_shell = [child.pid for child in psutil.Process(server.process.pid).children()]
    if how == "end of input":
        server.process.stdin.close()
    else:
        server.process.send_signal(how)
    server.process.wait(10)
    assert family.is_gone()
    assert soon(lambda: not any(map(alive, guard_and_shell)))
    assert not family.script.parent.parent.exists()


def test_files_of_a_server_killed_with_its_guard_go_at_the_next_start(start_server):
    server = start_server("--retrieval", "bm25")
    script = server.call("ctx_execute", language="shell", code="echo $0").split()[-1]
    for process in (*psutil.Process(server.process.pid).children(), server.process):
        process.kill()
    server.process.wait()
    scratch = Path(script).parent.parent
    assert scratch.exists()
    start_server("--retrieval", "bm25")
    assert not scratch.exists()


@pytest.mark.parametrize("start", ["sleep 60 &", "setsid sleep 60 &", "sleep 60 &>/dev/null &"])
def test_the_reply_comes_when_the_shell_exits(server, shell, start):
    reply = shell(f"{start} echo $!", timeout=30_000)
    child = reply.text.split()[-1]
    assert reply.text.startswith("exit 0")
    assert alive(child)
    server.__exit__()
    assert soon(lambda: not alive(child))


def test_a_background_job_can_be_read_and_stopped(server, shell, project_dir):
    code = (
        "until [ -e go ]; do sleep 0.02; done; echo listening; timeout 60 sleep 60 & echo $!; wait"
    )
    reply = shell(code, background="TRUE")
    label, stop = re.fullmatch(r'running\..*"(.+)"\. Stop: (.+)\n', reply.text).groups()
    assert not reply.failed

    def read():
        return server.call("ctx_read", source=label)

    (project_dir / "go").touch()
    child = soon(lambda: re.search(r"listening\n(\d+)", read()))[1]
    assert not shell(stop).failed
    assert soon(lambda: "[killed by SIGTERM]" in read() and not alive(child))
    assert "listening" in read()


def test_a_background_job_that_fails_at_once_says_so(shell):
    assert shell("echo no port >&2; exit 2", background=True) == (
        "exit 2\n[stderr]\nno port\n",
        True,
    )


def test_a_long_call_reports_progress(server):
    arguments = {"language": "shell", "code": "sleep 1.3"}
    server.request(
        "tools/call", name="ctx_execute", arguments=arguments, _meta={"progressToken": 7}
    )
    assert server.notifications[0]["params"]["progressToken"] == 7
