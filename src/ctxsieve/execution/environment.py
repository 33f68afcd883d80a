"""The environment that code runs in: the user's own, without ours."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from ctxsieve.base.project import Project, as_launched
from ctxsieve.base.settings import Settings

_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
_PLAIN_OUTPUT = {
    "DOTNET_NOLOGO": "1",
    "NO_COLOR": "1",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",  # or a timeout would lose what was printed
    "PYTHONDONTWRITEBYTECODE": "1",
}


def user_environment(environ: Mapping[str, str], root: Path | None = None) -> dict[str, str]:
    """Launchers such as uvx activate our virtual environment: undo that, unless it is `root`'s."""
    variables = {**environ, **_PLAIN_OUTPUT}
    if not variables.keys() & {"LANG", "LC_ALL"}:
        # Hosts start servers without a locale, under which Ruby, R and Elixir garble UTF-8.
        variables["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    if sys.prefix == sys.base_prefix or _folder_of_our_venv() == root:
        return variables
    if os.path.normpath(variables.get("VIRTUAL_ENV", "")) == sys.prefix:
        del variables["VIRTUAL_ENV"]
    variables["PATH"] = _without_our_venv(variables.get("PATH", os.defpath))
    return variables


@cache
def _folder_of_our_venv() -> Path:
    return Path(sys.prefix).resolve().parent


@cache
def _without_our_venv(path: str) -> str:
    ours = Path(sys.prefix, _SCRIPTS)
    return os.pathsep.join(each for each in path.split(os.pathsep) if Path(each) != ours)


def project_environment(settings: Settings, project: Project) -> Mapping[str, str]:
    """In a worktree, a virtual environment in the checkout where the agent began stays active."""
    return user_environment(settings.environ, as_launched(settings, project).root)


def for_python(environ: Mapping[str, str], cwd: Path, root: Path) -> dict[str, str]:
    """Activate the project's virtual environment, and let its packages be imported."""
    importable = [cwd]
    if any(cwd.glob("src/*/__init__.py")) and not (cwd / "src/__init__.py").exists():
        importable.append(cwd / "src")
    variables = _with_first(environ, "PYTHONPATH", importable)
    for venv in (folder / name for folder in _upwards(cwd, root) for name in (".venv", "venv")):
        if (venv / "pyvenv.cfg").is_file():
            return _with_first(variables, "PATH", [venv / _SCRIPTS]) | {"VIRTUAL_ENV": str(venv)}
    return variables


def for_node(environ: Mapping[str, str], cwd: Path, root: Path) -> dict[str, str]:
    """Put the project's own programs, such as its tsx, first."""
    folders = (folder / "node_modules/.bin" for folder in _upwards(cwd, root))
    return _with_first(environ, "PATH", filter(Path.is_dir, folders))


def for_elixir(environ: Mapping[str, str], cwd: Path, root: Path) -> dict[str, str]:
    """Let a Mix project's compiled modules be loaded."""
    folders = (folder / "_build/dev/lib" for folder in _upwards(cwd, root))
    return _with_first(environ, "ERL_LIBS", filter(Path.is_dir, folders))


def for_git_bash(environ: Mapping[str, str], cwd: Path, root: Path) -> dict[str, str]:
    """On Windows, the bash on PATH is WSL's, which sees other files than we do."""
    git = shutil.which("git", path=environ.get("PATH"))
    return _with_first(environ, "PATH", [Path(git).parent.parent / "bin"] if git else [])


def _upwards(cwd: Path, root: Path) -> list[Path]:
    return [cwd, *(folder for folder in cwd.parents if folder.is_relative_to(root))]


def _with_first(environ: Mapping[str, str], name: str, folders: Iterable[Path]) -> dict[str, str]:
    entries = [*map(str, folders), *filter(None, [environ.get(name)])]
    return {**environ, name: os.pathsep.join(entries)} if entries else dict(environ)
