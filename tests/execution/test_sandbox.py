"""Each boundary, with real processes, on files and loopback listeners that the test makes."""

import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import psutil
import pytest
from execution.helpers import needs_sandbox, soon

from ctxsieve.base.project import followed, project_at
from ctxsieve.base.settings import load_settings
from ctxsieve.execution.sandbox.boundary import Access
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.execution.sandbox.selftest import self_test

pytestmark = needs_sandbox


def write(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.fixture
def home(environ, tmp_path):
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def configure(home):
    """Writes the user's settings of Claude Code, with its sandbox on."""

    def configure(permissions=None, **sandbox):
        table = {"sandbox": {"enabled": True} | sandbox, "permissions": permissions or {}}
        write(home / ".claude/settings.json", table)

    configure()
    return configure


@pytest.fixture
def git(environ, project_dir):
    environ |= {f"GIT_{who}_{k}": "t" for who in ("AUTHOR", "COMMITTER") for k in ("NAME", "EMAIL")}

    def git(*words):
        subprocess.run(["git", *words], cwd=project_dir, env=environ, check=True, stdout=-1)

    git("init", "-q")
    git("commit", "-q", "--allow-empty", "-m", "first")
    return git


@pytest.fixture
def permitted(shell):
    """Which of several commands succeed, each in a subshell of one call."""

    def permitted(*commands, run=shell):
        script = "\n".join(f"({c}) >/dev/null 2>&1 && echo {n}" for n, c in enumerate(commands))
        reply = run(f"{script}\necho ran")
        assert "ran" in reply.text.split(), reply.text
        return [commands[int(line)] for line in reply.text.splitlines() if line.isdecimal()]

    return permitted


@pytest.fixture
def listener(project_dir):
    write(project_dir.parent / "site/page", "served")

    def handler(*given):
        return SimpleHTTPRequestHandler(*given, directory=project_dir.parent / "site")

    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_port
        server.shutdown()


def test_writes_only_to_the_project_and_a_private_folder(permitted, shell, tmp_path, project_dir):
    (project_dir / "link").symlink_to(tmp_path)
    write(tmp_path / "outside")
    inside = ["touch a", "mkdir -p d/e && mv a d/e", "echo kept > $TMPDIR/t", "echo > /dev/null"]
    outside = ["touch ../a", "touch ~/a", "touch link/a", "rm ../outside", "ln ../outside hard"]
    assert permitted(*inside, *outside, "mount -o remount,rw /") == inside
    assert shell("cat $TMPDIR/t").text == "exit 0\nkept\n"


def test_every_way_to_run_code_is_confined(server, shell, cli, project_dir, tmp_path):
    write(project_dir / "f")
    code = "touch ../escaped"
    replies = (
        shell(code).text,
        shell(code, background=True).text,
        shell("touch escaped", cwd="..").text,
        server.call("ctx_execute_file", path="f", language="shell", code=code),
        server.call("ctx_batch_execute", commands=[code]),
        cli("run", "--", code).stdout,
    )
    note = f"[Sandbox (sandbox.enabled in {tmp_path}/home/.claude/settings.json): only $TMPDIR and"
    assert all("Read-only file system" in reply and note in reply for reply in replies)
    assert not (tmp_path / "escaped").exists()


def test_only_a_run_that_met_the_boundary_is_told_of_it(shell):
    own = "ModuleNotFoundError in FilePermissions"
    assert shell(f"echo {own}; exit 1").text == f"exit 1\n{own}\n"
    assert "[Sandbox" in shell("touch ../a; echo went on").text
    assert re.search(r"its empty placeholders .* \.claude", shell("ls -A").text)
    assert "not in the project: .vscode" in shell("mkdir .vscode").text
    long = shell("seq 9000; touch ../a", maxBytes=1000).text
    assert "[Sandbox" in long and len(long.encode()) <= 1000


def test_denied_files_cannot_be_read_by_any_route(configure, permitted, server, home, project_dir):
    configure({"deny": ["Read(.env)", "Read(private/**)", "Read(/keys/*.pem)"]})
    denied = [".env", "a/[b]/.env", "private/x", "pkg/private/x"]
    for name in (*denied, "open", "a/open"):
        write(project_dir / name, "secret")
    write(home / ".claude/keys/k.pem", "secret")
    write(home / ".ssh/id", "secret")
    (project_dir / "link").symlink_to(".env")
    names = (*map(shlex.quote, denied), "link", "~/.claude/keys/k.pem", "~/.ssh/id", "open")
    names += (f"/proc/{server.process.pid}/cwd/.env", "/proc/1/cwd/.env")
    reads = [f'f={name}; grep secret "$f"' for name in names]
    routes = ["f=.env; ln $f copy", "f=.env; mv $f moved", "mv pkg other", "umount -l private"]
    assert permitted(*reads, *routes) == ['f=open; grep secret "$f"']

    write(project_dir / "a/new/.env", "secret")
    reply = server.call("ctx_execute", language="python", code="open('a/new/.env')")
    assert "PermissionError" in reply and "cannot be read" in reply.splitlines()[-1]


def test_the_store_is_out_of_reach_but_for_what_is_handed_over(server, shell, permitted, settings):
    label = re.search(r"execute:\S+#\w{6}", shell("seq 9000").text)[0]
    assert not permitted(f"ls {settings.dir}", f"grep -r 8999 {settings.dir}")
    code = 'wc -l < "$FILE_CONTENT_PATH"'
    assert "9000" in server.call("ctx_execute_file", source=label, language="shell", code=code)


def test_settings_and_hooks_can_be_neither_changed_nor_made(git, permitted, project_dir):
    git("config", "core.hooksPath", "tools/hooks")
    write(project_dir / "sub/.claude/settings.json", "{}")
    before = sorted(os.listdir(project_dir))
    names = (
        *(".claude/settings.local.json", ".mcp.json", ".ctxsieve.toml", ".codex/config.toml"),
        *(".git/hooks/pre-commit", ".git/config", "tools/hooks/pre-push", ".vscode/tasks.json"),
        *(".bashrc", ".zshrc", ".profile", ".gitconfig", ".gitmodules", ".ripgreprc"),
        *("sub/.claude/settings.json", "~/.claude/settings.json", "~/.config/ctxsieve/config.toml"),
    )
    writes = [f"mkdir -p $(dirname {name}); echo x >> {name}" for name in names]
    moves = ["mv .git g", "mv .git/hooks h", "rmdir .claude", "mv sub s"]
    work = ["echo a > a && git add -A && git commit -m second && mv a sub/ && rm sub/a"]
    work += ['test "$(git ls-files)" = "a\nsub/.claude/settings.json"']
    assert permitted(*writes, *moves, *work) == work
    assert sorted(os.listdir(project_dir)) == before


def test_git_stash_with_untracked_files_works_or_changes_nothing(git, shell, cli, project_dir):
    write(project_dir / "code", "old")
    write(project_dir / ".vscode/settings.json", "old")
    git("add", ".")
    git("commit", "-qm", "second")
    write(project_dir / "code", "edited")
    write(project_dir / "new", "new")
    write(project_dir / ".claude/settings.json", "{}")
    reply = shell("git stash -uq && cat code && ! test -e new && git stash pop -q && cat code new")
    assert reply.text == "exit 0\noldeditednew"
    assert "?? .claude/" in shell("git status --short").text

    write(project_dir / ".vscode/settings.json", "edited")
    refused = cli("run", "--", "git", "-C", ".", "stash", "-u")
    assert refused.returncode == 1 and "reset: .vscode/settings.json" in refused.stdout
    assert "Nothing was stashed" in shell("git stash --all").text
    assert shell("git stash list; cat code new").text == "exit 0\neditednew"
    assert shell("git stash push -q -- code && git clean -fdq && ls").text == "exit 0\ncode\n"


def test_a_checkout_across_guarded_files_is_called_incomplete(git, shell, project_dir):
    for branch in ("one", "two"):
        git("checkout", "-qb", branch)
        write(project_dir / ".claude/rules/x", branch)
        write(project_dir / f".vscode/only in {branch}", branch)
        git("add", ".")
        git("commit", "-qm", branch)
    note = shell("git checkout -q one").text.splitlines()[-1]
    assert "INCOMPLETE" in note and "git checkout HEAD -- FILE" in note
    assert ".claude/rules/x" in note and "'.vscode/only in two'" in note


@pytest.mark.skipif(not shutil.which("tsx"), reason="tsx is not installed")
def test_tsx_runs(shell, project_dir):
    write(project_dir / "a.ts", "enum Kind { A = 7 }; console.log(Kind.A); process.exit(3)")
    assert shell("NODE_NO_WARNINGS=1 tsx a.ts").text == "exit 3\n7\n"


def test_the_user_can_make_guarded_files_while_a_job_runs(git, shell, project_dir):
    exclusions = (project_dir / ".git/info/exclude").read_text()
    shell("until [ -e go ]; do sleep 0.02; done", background=True, timeout=200)
    assert not subprocess.check_output(["git", "status", "--short"], cwd=project_dir)
    for name in (".mcp.json", ".vscode/tasks.json", "go"):
        write(project_dir / name, "the user's")
    assert soon(lambda: sorted(os.listdir(project_dir)) == [".git", ".mcp.json", ".vscode", "go"])
    assert (project_dir / ".mcp.json").read_text() == "the user's"
    assert soon(lambda: (project_dir / ".git/info/exclude").read_text() == exclusions)


def test_the_user_can_add_a_submodule_while_a_job_runs(git, shell, project_dir, tmp_path):
    git("clone", "-q", ".", str(tmp_path / "library"))
    shell("until [ -e go ]; do sleep 0.02; done", background=True, timeout=200)
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "library"))
    git("commit", "-qm", "second")
    write(project_dir / "go")
    assert soon(lambda: sorted(os.listdir(project_dir)) == [".git", ".gitmodules", "go", "library"])
    assert subprocess.check_output(["git", "status", "--short"], cwd=project_dir) == b"?? go\n"


def test_a_repository_that_is_made_inside_commits_no_placeholder(shell):
    commit = "git -c user.name=t -c user.email=t@t commit -qm first"
    code = f"git init -qb main && touch a && git add -A && {commit} && git status -s; git ls-files"
    assert shell(code).text == "exit 0\na\n"


def test_a_worktree_can_commit_but_not_touch_the_main_checkout(
    git, permitted, start_server, project_dir
):
    tree = project_dir / ".claude/worktrees/w"
    git("worktree", "add", "-q", str(tree))
    server = start_server("--retrieval", "bm25", CLAUDE_PROJECT_DIR=str(tree))
    commit = "touch a && git add a && git commit -m a"
    barred = [f"touch {project_dir}/{name}" for name in ("a", ".git/hooks/h", ".git/config")]

    def run(code):
        return server.result("ctx_execute", language="shell", code=code)

    assert permitted(commit, *barred, "echo > .git", run=run) == [commit]


def test_the_boundary_follows_the_agent_into_a_worktree(git, workspace, project_dir, tmp_path):
    settings, tree = workspace.settings, project_dir / ".claude/worktrees/w"
    git("worktree", "add", "-q", str(tree))
    (project_dir / "sub").mkdir()
    for folder, writable in [
        (tree, tree),
        (project_dir / "sub", project_dir),
        (tmp_path, project_dir),
    ]:
        project = followed(workspace.project, settings, folder)
        sandbox = Sandbox(profile_for(settings, project), settings, project, tmp_path / "runs/1")
        assert sandbox.boundary.writable == [str(writable)]
        assert sandbox.boundary.access(f"{writable}/file") is Access.WRITE


def test_a_git_file_that_names_another_folder_does_not_open_it(permitted, project_dir, tmp_path):
    write(tmp_path / "other/HEAD")
    write(project_dir / ".git", f"gitdir: {tmp_path}/other/worktrees/w")
    assert not permitted("touch ../other/a")


def test_follows_the_hosts_lists(configure, permitted, home, tmp_path, project_dir, environ):
    for name in ("cache", "added", "edited", "cache/locked", "project/vendor", "project/docs"):
        write(tmp_path / name / "f")
    for name in ("notes/f", "notes/shared/f", "token"):
        write(home / name)
    configure(
        {
            "additionalDirectories": [f"{tmp_path}/added"],
            "allow": [f"Edit(/{tmp_path}/edited/**)", "Edit"],
            "deny": ["Edit(docs/**)"],
        },
        filesystem={
            "allowWrite": [f"{tmp_path}/cache"],
            "denyWrite": [f"{tmp_path}/cache/locked", f"{project_dir}/vendor"],
            "denyRead": ["~/notes"],
            "allowRead": ["~/notes/shared", "~/notes/none"],
        },
        credentials={"files": [{"path": "~/token"}], "envVars": [{"name": "LANG"}]},
    )
    allowed = [f"touch ../{name}/f" for name in ("cache", "added", "edited")]
    allowed += ["cat ~/notes/shared/f", "cat vendor/f"]
    barred = ["touch ../cache/locked/f", "touch vendor/f", "f=docs/f; touch $f", "touch ../f"]
    barred += ["mkdir -p ../added/.claude/skills", "cat ~/notes/f", "cat ~/token", "printenv LANG"]
    assert permitted(*allowed, *barred) == allowed
    assert not (home / "notes/none").exists()


def test_reading_can_be_closed_but_for_a_list(configure, permitted, tmp_path):
    write(tmp_path / "outside")
    configure(filesystem={"denyRead": ["/"], "allowRead": ["/usr", "/bin", "/lib", "/lib64"]})
    assert permitted("echo > a; cat a", "cat ../outside", "cat /etc/hostname") == [
        "echo > a; cat a"
    ]


def test_settings_stay_guarded_in_a_writable_home(configure, permitted, home):
    configure(filesystem={"allowWrite": ["~", "/"]})
    names = (
        ".claude/settings.json",
        ".claude.json",
        ".bashrc",
        ".config/ctxsieve/config.toml",
        "a",
    )
    assert permitted(*(f"echo >> ~/{name}" for name in names), "touch ../a") == ["echo >> ~/a"]
    assert not (home / ".bashrc").exists()


def test_a_repository_cannot_reopen_what_the_user_hides(configure, permitted, home, project_dir):
    configure(filesystem={"denyRead": ["~/notes"]})
    names = ["~/notes", "~/notes/sub", "~/.ssh"]
    for name in names:
        write(home / name[2:] / "f")
    lists = {"allowRead": names, "allowWrite": names}
    write(project_dir / ".claude/settings.json", {"sandbox": {"filesystem": lists}})
    assert not permitted(*(f"cat {name}/f" for name in names))


def test_there_is_no_network_and_no_unix_socket(server, shell, listener, tmp_path, monkeypatch):
    reply = shell(f"curl -s http://127.0.0.1:{listener}/page")
    assert reply.failed and "code has no network" in reply.text
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with socket.create_server("daemon.sock", family=socket.AF_UNIX):
        code = "import socket; socket.socket(socket.AF_UNIX).connect('../daemon.sock')"
        assert "Unix sockets are blocked" in server.call("ctx_execute", language="py", code=code)
    code = "import socket; s = socket.create_server(('127.0.0.1', 0))\n"
    code += "socket.create_connection(s.getsockname())"
    assert server.call("ctx_execute", language="python", code=code) == "exit 0\n"
    fetched = server.result("ctx_fetch_and_index", url=f"http://127.0.0.1:{listener}/page")
    assert fetched.failed and "allowedDomains" in fetched.text


def test_listed_domains_need_sandbox_runtime(configure, start_server, listener, tmp_path):
    configure(network={"allowedDomains": [f"127.0.0.1:{listener}"]})
    (tmp_path / "bin").mkdir()
    for program in ("bwrap", "bash", "curl"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    server = start_server("--retrieval", "bm25", PATH=str(tmp_path / "bin"))
    url = f"http://127.0.0.1:{listener}/page"
    assert "sandbox-runtime" in server.call("ctx_execute", language="shell", code=f"curl {url}")
    assert "served" in server.call("ctx_fetch_and_index", url=url)
    assert server.result("ctx_fetch_and_index", url=f"http://localhost:{listener}/page").failed


@pytest.mark.skipif(not shutil.which("srt"), reason="sandbox-runtime is not installed")
def test_sandbox_runtime_lets_listed_domains_through(
    configure, permitted, listener, project_dir, settings
):
    configure({"deny": ["Read(.env)"]}, network={"allowedDomains": [f"127.0.0.1:{listener}", "*"]})
    write(project_dir / "[a]/.env", "secret")
    through = f"curl -f --noproxy '' http://127.0.0.1:{listener}/page"
    allowed = [through, "touch a", "touch $TMPDIR/a"]
    barred = [through.replace("127.0.0.1", "localhost"), through.replace("''", "'*'")]
    barred += ["touch ../a", "grep -r secret .", "touch .claude/a", f"ls {settings.dir}/*/"]
    write(settings.dir / "projects/x")
    assert permitted(*allowed, *barred) == allowed
    assert sorted(os.listdir(project_dir)) == ["[a]", "a"]


@pytest.mark.parametrize(
    "more",
    [{}, {"filesystem": {"allowRead": ["~/../project/keys/open"]}}]
    + ([{"network": {"allowedDomains": ["127.0.0.1:9"]}}] if shutil.which("srt") else []),
)
def test_a_commit_does_not_delete_what_is_hidden(more, configure, shell, git, project_dir):
    for name in ("keys/old/key", "keys/open/list", "notes"):
        write(project_dir / name, "text")
    git("add", ".")
    git("commit", "-qm", "second")
    hidden = {"denyRead": [f"/{project_dir}/keys"]} | more.get("filesystem", {})
    configure(**more | {"filesystem": hidden})
    write(project_dir / "notes", "changed")
    author = "git -c user.name=t -c user.email=t@t"
    reply = shell(f"{author} commit -qam third && git show --name-status --format=")
    assert reply.text.startswith("exit 0\nM\tnotes\n[stderr]")
    assert (shell("cat keys/open/list").text == "exit 0\ntext") == ("filesystem" in more)


def test_refuses_where_it_cannot_confine(start_server, project_dir):
    # Confined code could have left this one.
    write(project_dir / "bin/bwrap", "#!/bin/sh\ntouch ran").chmod(0o700)
    server = start_server("--retrieval", "bm25", PATH=str(project_dir / "bin"), SHELL="/bin/bash")
    reply = server.result("ctx_execute", language="shell", code=": > ran")
    assert reply.failed and "Install the package bubblewrap" in reply.text
    assert not (project_dir / "ran").exists()


def running(marker):
    commands = (each.info["cmdline"] for each in psutil.process_iter(["cmdline"]))
    return sum(command == ["sleep", marker] for command in commands)


@pytest.mark.parametrize("how", ["timeout", "cancel", "stop", "server killed"])
def test_nothing_is_left_behind(how, server, shell, project_dir):
    marker = f"60.{server.process.pid}"
    code = f"(trap '' TERM; env -i setsid sleep {marker}) & sleep {marker} & touch up; wait"
    more = {"timeout": {"timeout": 1500}, "stop": {"background": True}}.get(how, {})
    arguments = {"language": "shell", "code": code} | more
    request = server.send("tools/call", name="ctx_execute", arguments=arguments)
    assert soon((project_dir / "up").exists)
    if how == "cancel":
        server.notify("notifications/cancelled", requestId=request)
    elif how == "stop":
        handle, note = server.receive(request)["content"][0]["text"].splitlines()
        assert "other calls cannot connect to this job" in note
        stop = handle.partition("Stop: ")[2]
        assert soon(lambda: running(marker) == 2)
        assert shell(f"{stop} && echo stopped").text == "exit 0\nstopped\n"
    elif how == "server killed":
        server.process.send_signal(signal.SIGKILL)
    assert soon(lambda: not running(marker) and os.listdir(project_dir) == ["up"])


def test_one_server_does_not_lift_anothers_guards(shell, cli, project_dir):
    code = "until [ -e go ]; do sleep 0.02; done; mkdir .claude; touch .claude/a; touch done"
    shell(code, background=True, timeout=200)
    assert cli("run", "touch go").returncode == 0
    assert soon(lambda: sorted(os.listdir(project_dir)) == ["done", "go"])


def test_the_self_test(environ, project_dir, tmp_path):
    def tried(**variables):
        settings = load_settings(environ | variables)
        return self_test(settings, project_at(settings, project_dir))

    assert tried().works and "could neither write outside" in tried().text
    assert "mktemp, here-documents, pseudo-terminals, loopback ports, git" in tried().text
    assert not tried().hindered
    assert tried(CTXSIEVE_SANDBOX="off").text == "off: code runs with your rights"
    fake = write(tmp_path / "bin/bwrap", "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1")
    fake.chmod(0o700)
    path = f"{fake.parent}{os.pathsep}{environ['PATH']}"
    assert not tried(PATH=path).works and "no namespaces" in tried(PATH=path).text
    fake.write_text('#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"')
    assert "write outside the project and read the store and reach" in tried(PATH=path).text


def test_a_hidden_file_is_not_handed_in_as_file_content(configure, project_dir, server):
    write(project_dir / "hr/pay.csv", "José,100\r\n")
    configure(filesystem={"denyRead": [str(project_dir / "hr")]})
    arguments = {"path": "hr/pay.csv", "language": "python", "code": "print(FILE_CONTENT)"}
    reply = server.result("ctx_execute_file", **arguments)
    assert reply.failed and "hidden by the sandbox" in reply.text
