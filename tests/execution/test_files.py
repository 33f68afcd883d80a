"""ctx_execute_file, and the deny rules as the tools apply them."""

import json
import re

import pytest

TEXT = "name;city\nRenée Müller;Besançon\nFrançois;Orléans\n"


@pytest.fixture
def over(server):
    def run(path, code="print(repr(FILE_CONTENT))"):
        return server.result("ctx_execute_file", path=str(path), language="python", code=code)

    return run


@pytest.fixture
def permit(project_dir):
    def write(**permissions):
        (project_dir / ".claude").mkdir(exist_ok=True)
        (project_dir / ".claude/settings.json").write_text(json.dumps({"permissions": permissions}))

    return write


def test_content_is_the_same_however_the_file_was_saved(over, project_dir):
    for encoding, end in [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("latin-1", "\r")]:
        (project_dir / "f.csv").write_bytes(TEXT.replace("\n", end).encode(encoding))
        status, content = over("f.csv").text.splitlines()
        assert content == repr(TEXT)
        assert status.startswith("exit 0; file read as") == (encoding != "utf-8-sig")


def test_code_can_compute_over_stored_output(server, shell):
    label = re.search(r"execute:\S+#\w{6}", shell("seq 9000").text)[0]
    code = "print(sum(map(int, FILE_CONTENT.split())), len(open(FILE_CONTENT_PATH).readlines()))"

    def over(**subject):
        return server.call("ctx_execute_file", language="python", code=code, **subject)

    assert over(source=label) == "exit 0\n40504500 9000\n"
    assert "no source is labelled" in over(source="nothing")
    assert "either path, or source" in over() == over(source=label, path="a")


def test_code_sees_credentials_unmasked(over, project_dir):
    (project_dir / "url").write_text("redis://:hunter2@cache")
    assert over("url", "print('hunter2' in FILE_CONTENT)").text == "exit 0\nTrue\n"


def test_a_binary_file_is_for_its_path_only(over, project_dir):
    (project_dir / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(992))
    assert "binary (image/png), 1,000 B" in over("a.png").text
    assert over("a.png", "print(len(open(FILE_CONTENT_PATH, 'rb').read()))").text.endswith("1000\n")


def test_missing_files_and_folders_are_named(over):
    assert "nope does not exist" in over("nope").text
    assert "is not a file" in over(".").text
    assert "NUL" in over("a\0b").text


def test_stays_inside_the_project_unless_a_rule_allows_more(over, permit, project_dir, tmp_path):
    (tmp_path / "outside.txt").write_text("far")
    (project_dir / "link").symlink_to(tmp_path / "outside.txt")
    routes = ("../outside.txt", tmp_path / "outside.txt", "link")
    assert all("outside the project" in over(route).text for route in routes)
    permit(allow=[f"Read(/{tmp_path}/*.txt)"])
    assert all("'far'" in over(route).text for route in routes)


def test_a_denied_file_is_refused_every_way(over, shell, permit, project_dir):
    (project_dir / ".env").write_text("secret")
    (project_dir / "link").symlink_to(".env")
    permit(deny=["Read(.env)"])
    for reply in (over(".env"), over(project_dir / ".env"), over("link"), shell("cat .e*")):
        assert reply.failed
        assert "Read(.env)" in reply.text


def test_a_denied_command_is_refused_by_every_tool(server, shell, over, permit, cli, project_dir):
    permit(deny=["Bash(touch:*)"])
    replies = (
        shell("true && touch f"),
        server.result("ctx_batch_execute", commands=["mkdir first", "true && touch f"]),
        over(".claude/settings.json", "import os; os.system('touch f')"),
    )
    assert all(reply.failed and "Bash(touch:*)" in reply.text for reply in replies)
    assert "Bash(touch:*)" in cli("run", "--", "sh", "-c", "true && touch f").stderr
    assert [path.name for path in project_dir.iterdir()] == [".claude"]
    permit(deny=[])
    assert not shell("touch f").failed
