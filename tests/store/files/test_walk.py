import os
import subprocess

import pytest

from ctxsieve.base.errors import UserError
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.walk import Selection, walk


@pytest.fixture
def tree(project_dir, tmp_path):
    """Writes files, each of which holds its own name unless a text is given."""

    def write(*names, **texts):
        for name, text in ({name: name for name in names} | texts).items():
            (project_dir / name).parent.mkdir(parents=True, exist_ok=True)
            (project_dir / name).write_text(text)

    return write


@pytest.fixture
def git(project_dir, tmp_path):
    def run(*words):
        environ = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        subprocess.run(
            ["git", *words], cwd=project_dir, env=environ, check=True, capture_output=True
        )

    return run


@pytest.fixture
def found(project_dir, tmp_path, settings):
    def look(folder="", path=os.environ["PATH"], **options):
        environ = {"PATH": path, "HOME": str(tmp_path)}
        return walk(
            project_dir / folder,
            Selection(**options),
            project_dir,
            settings._replace(environ=environ, dir=project_dir / "stores"),
        )

    return look


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"exclude": (".gitignore",)}, {"a.md", "d.csv", "keep.txt", "sub/b.py", "sub/deep/c.py"}),
        ({"max_depth": 1, "extensions": ("py",)}, {"sub/b.py"}),
        ({"extensions": (".PY", "csv")}, {"d.csv", "sub/b.py", "sub/deep/c.py"}),
        ({"extensions": ("*.md, csv",)}, {"a.md", "d.csv"}),
        ({"include": ("**/*.py",), "exclude": ("deep",)}, {"sub/b.py"}),
        ({"extensions": ("txt",), "respect_gitignore": False}, {"keep.txt", "drop.txt"}),
        ({"extensions": ("md",), "follow_symlinks": True}, {"a.md", "inside.md"}),
    ],
)
def test_options_choose_files(project_dir, tmp_path, tree, found, options, wanted):
    tree("a.md", "keep.txt", "drop.txt", "d.csv", "sub/b.py", "sub/x.sh", "sub/deep/c.py")
    tree("node_modules/e.py", "../secret.md")
    tree(**{".gitignore": "*.txt\n!keep.txt\n", "sub/.gitignore": "/x.sh\n"})
    (project_dir / "inside.md").symlink_to(project_dir / "a.md")
    (project_dir / "outside.md").symlink_to(tmp_path / "secret.md")
    (project_dir / "sub/loop").symlink_to(project_dir)
    assert set(found(**options).files) == wanted


def test_by_default_all_source_is_taken_at_any_depth(tree, found):
    source = {"a/b/c/d/e/f/g/Main.java", "bin/deploy", "src/build/x.go", "src/coverage/y.rb"}
    source |= {"src/shop/vendor/Vendor.kt", ".env.example"}
    tree(*source, "vendor/lib.go", "env/pyvenv.cfg", "env/x.py", "app.min.js", "Cargo.lock", ".env")
    assert set(found().files) == source


def test_include_wins_over_built_in_skips(tree, found):
    tree("a.js", "Cargo.lock", "node_modules/pkg/package.json", "node_modules/pkg/dist/b.min.js")
    assert found(include=("*.lock",)).files == ["Cargo.lock"]
    assert found(include=("*.js",)).files == ["a.js"]
    assert found(include=("node_modules/**/*.js",)).files == ["node_modules/pkg/dist/b.min.js"]


@pytest.mark.parametrize("setting", ["checkout", "checkout without git", "plain folder"])
def test_rules_above_the_folder_count(tree, git, found, setting):
    if setting != "plain folder":
        git("init")
    tree(
        "config/secrets.json", "config/app.json", "config/local/a.json", "out/secrets.json", "out/a"
    )
    tree(**{".gitignore": "secrets.json\n/config/local\nout/\n"})
    path = "" if setting == "checkout without git" else os.environ["PATH"]
    assert found("config", path).files == ["app.json"]
    assert found("config", path).left_out == {Reason.IGNORED: ["local/", "secrets.json"]}
    assert found("out", path).files == ["a"]


def test_git_decides_in_a_checkout(tree, git, found):
    git("init")
    git("init", "inner")
    tree("private.md", "mine.md", "build/tracked.py", "build/untracked.py", "logs/a.log")
    tree("inner/a.log", "inner/b.tmp", **{"inner/.gitignore": "*.tmp\n.gitignore"})
    tree(**{".git/info/exclude": "private.md", "../.config/git/ignore": "mine.md"})
    tree(**{".gitignore": "build/\n*.log\n.gitignore"})
    git("add", "--force", "build/tracked.py")
    assert found().files == ["build/tracked.py", "inner/a.log"]


def test_neither_a_worktree_inside_nor_the_store_itself_is_taken(tree, git, found):
    git("init")
    tree("a.py", "stores/ledger.jsonl")
    git("add", "a.py")
    git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "first")
    git("worktree", "add", "trees/second")
    assert found().files == ["a.py"]


def test_a_first_file_in_a_folder_of_ignored_ones_is_noticed(project_dir, tree, git, found):
    git("init")
    tree("logs/old/a.log", **{".gitignore": "*.log"})
    for path in (project_dir, *project_dir.rglob("*")):
        os.utime(path, (1, 1))
    before = found()
    assert before.is_current()
    tree("logs/old/README")
    assert not before.is_current()


def test_a_line_that_is_no_pattern_is_passed_over_in_gitignore_and_refused_as_an_option(
    tree, found
):
    tree("a.md", "b.md", **{".gitignore": "!\nout\\\n[z-a]\nb.md\n"})
    assert found().files == [".gitignore", "a.md"]
    with pytest.raises(UserError, match="not a pattern"):
        found(exclude=("[z-a]",))
