"""How a program is started, and its environment, which is the user's own without ours."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Environ = Mapping[str, str]

_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
_PLAIN_OUTPUT = {
    "DOTNET_NOLOGO": "1",
    "NO_COLOR": "1",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",  # Without this, a timeout would lose what was printed.
    "PYTHONDONTWRITEBYTECODE": "1",
}


class Launch(NamedTuple):
    command: Sequence[str]
    cwd: Path
    environ: Environ
    stdin: Path | None = Path(os.devnull)
    """With None, the program inherits our own standard input."""
    descriptors: Sequence[int] = ()
    """The program inherits these open files too."""


def user_environment(environ: Environ, root: Path | None = None) -> Environ:
    """Launchers such as uvx activate our virtual environment: undo that, unless it is `root`'s."""
    variables = {**environ, **_PLAIN_OUTPUT}
    if not variables.keys() & {"LANG", "LC_ALL"}:
        # Hosts start servers without a locale, under which Ruby, R and Elixir garble UTF-8.
        variables["LANG"] = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    if sys.prefix == sys.base_prefix or Path(sys.prefix).resolve().parent == root:
        return variables
    if os.path.normpath(variables.get("VIRTUAL_ENV", "")) == sys.prefix:
        del variables["VIRTUAL_ENV"]
    ours = os.path.normcase(os.path.join(sys.prefix, _SCRIPTS))
    folders = variables.get("PATH", os.defpath).split(os.pathsep)
    kept = (each for each in folders if os.path.normcase(os.path.normpath(each)) != ours)
    return variables | {"PATH": os.pathsep.join(kept)}


def for_python(environ: Environ, cwd: Path, root: Path) -> Environ:
    """Activates the project's virtual environment, and lets its packages be imported."""
    has_src = any(cwd.glob("src/*/__init__.py")) and not (cwd / "src/__init__.py").exists()
    variables = _with_first(environ, "PYTHONPATH", [cwd, cwd / "src"] if has_src else [cwd])
    for venv in _upwards(cwd, root, ".venv", "venv"):
        if (venv / "pyvenv.cfg").is_file():
            return _with_first(variables, "PATH", [venv / _SCRIPTS]) | {"VIRTUAL_ENV": str(venv)}
    return variables


def for_node(environ: Environ, cwd: Path, root: Path) -> Environ:
    """Puts the project's own programs, such as its tsx, first."""
    return _with_first(environ, "PATH", _upwards(cwd, root, "node_modules/.bin"))


def for_elixir(environ: Environ, cwd: Path, root: Path) -> Environ:
    """Lets a Mix project's compiled modules be loaded."""
    return _with_first(environ, "ERL_LIBS", _upwards(cwd, root, "_build/dev/lib"))


def for_git_bash(environ: Environ, cwd: Path, root: Path) -> Environ:
    """On Windows, the bash on PATH is WSL's, which sees other files than we do."""
    git = shutil.which("git", path=environ.get("PATH"))
    return _with_first(environ, "PATH", [Path(git).parent.parent / "bin"] if git else [])


def _upwards(cwd: Path, root: Path, *names: str) -> list[Path]:
    """Finds the folders with these names in `cwd` and above it, as far up as `root`."""
    parents = [cwd, *(folder for folder in cwd.parents if folder.is_relative_to(root))]
    return [each / name for each in parents for name in names if os.path.isdir(each / name)]


def _with_first(environ: Environ, name: str, folders: Iterable[Path]) -> dict[str, str]:
    entries = [*map(str, folders), *filter(None, [environ.get(name)])]
    return {**environ, name: os.pathsep.join(entries)} if entries else dict(environ)
