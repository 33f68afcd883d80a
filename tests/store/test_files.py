import json
import os

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.store import answers
from ctxsieve.store.answers import answer
from ctxsieve.store.files import index_path
from ctxsieve.store.walk import Selection, walk
from ctxsieve.store.workspace import Workspace


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_after_a_restart_only_the_edited_file_is_indexed_again(workspace, project_dir):
    write(project_dir, {f"n{n}.md": f"note number{n}" for n in range(500)})
    index_path(workspace, project_dir, None, Selection(max_files=500))
    before = {source.label: source.id for source in workspace.index.sources()}
    (project_dir / "n1.md").write_text("a zeppelin")
    (project_dir / "n2.md").unlink()

    again = Workspace(workspace.settings, workspace.project)
    assert answer(again, "zeppelin").startswith("Re-indexed 1 edited file.\nDropped 1 deleted")
    after = {source.label: source.id for source in again.index.sources()}
    changed = {os.path.basename(label) for label, _ in before.items() - after.items()}
    assert changed == {"n1.md", "n2.md"}
    assert len(after) == 499


@pytest.mark.parametrize(
    ("selection", "wanted"),
    [
        (Selection(), {"a.md", "keep.txt", "sub/b.py", "sub/deep/c.py"}),
        (Selection(max_depth=1), {"a.md", "keep.txt", "sub/b.py"}),
        (Selection(extensions=[".PY", "csv"]), {"d.csv", "sub/b.py", "sub/deep/c.py"}),
        (Selection(include=["**/*.py"], exclude=["deep"]), {"sub/b.py"}),
        (Selection(extensions=["txt"], respect_gitignore=False), {"keep.txt", "drop.txt"}),
        (Selection(extensions=["md"], follow_symlinks=True), {"a.md", "inside.md"}),
    ],
)
def test_walk_chooses_files(project_dir, tmp_path, selection, wanted):
    names = ("a.md", "keep.txt", "drop.txt", "d.csv", "sub/b.py", "sub/x.sh", "sub/deep/c.py")
    write(project_dir, dict.fromkeys((*names, "node_modules/e.js", "../secret.md"), "text"))
    write(project_dir, {".gitignore": "*.txt\n!keep.txt\n", "sub/.gitignore": "/x.sh\n"})
    (project_dir / "inside.md").symlink_to(project_dir / "a.md")
    (project_dir / "outside.md").symlink_to(tmp_path / "secret.md")
    (project_dir / "sub/loop").symlink_to(project_dir)
    found, _ = walk(project_dir, selection)
    assert {path.relative_to(project_dir).as_posix() for path in found} == wanted


def test_a_folder_report_names_the_cap_and_what_was_skipped(workspace, project_dir):
    write(project_dir, {"b.md": "words", "c.md": "words"})
    (project_dir / "a.md").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(100))
    report = index_path(workspace, project_dir, None, Selection(max_files=2)).report
    assert all(words in report for words in ("Indexed 1 files", "cap of 2", "binary", "108 B"))


def test_an_undecodable_file_name_is_indexed_and_refreshed(workspace, project_dir):
    path = project_dir / os.fsdecode(b"caf\xe9.md")
    path.write_text("old words")
    index_path(workspace, project_dir, None, Selection())
    path.write_text("a zeppelin")
    assert b"a zeppelin" in answer(workspace, "zeppelin").encode()


def test_denied_files_are_never_searchable(workspace, project_dir):
    write(project_dir, {"private/a.md": "hush", "open.md": "words", "later.md": "whisper"})
    (project_dir / "link.md").symlink_to(project_dir / "private/a.md")

    def deny(*rules):
        write(project_dir, {".claude/settings.json": json.dumps({"permissions": {"deny": rules}})})

    deny("Read(./private/**)")
    for path in ("private/a.md", "link.md"):
        with pytest.raises(UserError, match="private"):
            index_path(workspace, project_dir / path, None, Selection())
    index_path(workspace, project_dir, None, Selection(extensions=["md"], follow_symlinks=True))
    deny("Read(./private/**)", "Read(later.md)")
    assert "open.md  1 lines" in answers.listing(workspace, 5000)
    assert len(workspace.index.sources()) == 1


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig", "cp949"])
def test_a_file_as_people_save_it_is_stored_like_the_clean_one(workspace, project_dir, encoding):
    clean = "# 안내\n\n인증이 실패했습니다. 다시 시도해 주세요.\n"
    (project_dir / "a.md").write_bytes(clean.replace("\n", "\r\n").encode(encoding))
    index_path(workspace, project_dir / "a.md", "a", Selection())
    assert workspace.index.read("a").decode() == clean


def test_a_line_that_is_no_pattern_is_passed_over_in_gitignore_and_refused_as_an_argument(tmp_path):
    write(tmp_path, {".gitignore": "!\nout\\\n[z-a]\nb.md\n", "a.md": "x", "b.md": "x"})
    assert walk(tmp_path, Selection()) == ([tmp_path / "a.md"], False)
    with pytest.raises(UserError, match="not a pattern"):
        walk(tmp_path, Selection(exclude=["[z-a]"]))


@pytest.mark.parametrize("extensions", [["py,md"], ["*.py", ".MD"], ["py, md"]])
def test_extensions_are_read_as_people_write_them(project_dir, extensions):
    write(project_dir, {"a.md": "x", "b.py": "x", "c.js": "x"})
    found, _ = walk(project_dir, Selection(extensions=extensions))
    assert [path.name for path in found] == ["a.md", "b.py"]


def test_a_folder_with_nothing_to_index_is_refused(workspace, project_dir):
    write(project_dir, {"Main.java": "class Main {}"})
    with pytest.raises(UserError, match="extensions"):
        index_path(workspace, project_dir, None, Selection())
