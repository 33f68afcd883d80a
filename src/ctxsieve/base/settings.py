"""Reads the settings. Variables overrule the project's file, which overrules the user's file.

This is the only module that reads the process environment. Hooks import it, so it stays light.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.budgets import DIGEST_BYTES, MIN_BUDGET, SEARCH_BYTES
from ctxsieve.base.errors import UserError

DEFAULT_MODEL = "english"
RETRIEVAL_MODES = ("hybrid", "bm25")
SANDBOX_MODES = ("auto", "on", "off")
PROJECT_FILE = ".ctxsieve.toml"

_PREFIXES = ("CTXSIEVE_", "CONTEXT_MODE_")
_CHOICES = {"retrieval": RETRIEVAL_MODES, "sandbox": SANDBOX_MODES}
_HARMLESS = ("retrieval", "rescore", "condense", "leave_alone", "digest_bytes", "search_bytes")
_TIGHTENING = {"memory": False, "sandbox": "on", "fetch_strict": True}
_SETTABLE = (*_HARMLESS, *_TIGHTENING)
_SWITCH = {"1": True, "true": True, "on": True, "0": False, "false": False, "off": False}


class Settings(NamedTuple):
    """Each option is a key of config.toml and, upper-cased after a prefix, a variable."""

    environ: Mapping[str, str]
    home: Path
    dir: Path
    cache_dir: Path
    tuning: Path
    project_dir: str = ""
    platform: str = ""
    retrieval: str = "hybrid"
    rescore: bool = True
    model: str = DEFAULT_MODEL
    condense: bool = True
    leave_alone: tuple[str, ...] = ()
    memory: bool = True
    sandbox: str = "auto"
    digest_bytes: int = DIGEST_BYTES
    search_bytes: int = SEARCH_BYTES
    search_window_ms: int = 60_000
    search_max_results_after: int = 3
    search_block_after: int = 8
    agy_exec_timeout_ms: int = 120_000
    fetch_strict: bool = False
    retention_days: int = 14
    max_store_mb: int = 1024


OPTIONS = Settings._fields[2:]


def load_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    environ = dict(environ)  # Users' programs must not inherit what a library sets later.
    home = Path(environ.get("HOME") or Path.home())

    def xdg(kind: str, default: str) -> Path:
        return Path(environ.get(f"XDG_{kind}_HOME") or home / default, "ctxsieve")

    config_dir = xdg("CONFIG", ".config")
    defaults = Settings(
        environ=environ,
        home=home,
        dir=xdg("DATA", ".local/share"),
        cache_dir=xdg("CACHE", ".cache"),
        tuning=config_dir / "tuning.toml",
    )
    given = _from_file(config_dir / "config.toml") | _from_variables(environ)
    return defaults._replace(**{name: _parse(defaults, name, *given[name]) for name in given})


def in_project(settings: Settings, root: Path) -> Settings:
    """Apply what the project's own file sets, unless a variable says otherwise."""
    overruled = _from_variables(settings.environ)
    for option, value in project_options(settings, root).items():
        if project_may_set(option, value) and option not in overruled:
            settings = settings._replace(**{option: value})
    return settings


def project_options(settings: Settings, root: Path) -> dict[str, Any]:
    """Read the project's file. An option that a project can never set gets the value None."""
    given = _from_file(root / PROJECT_FILE)
    return {
        option: _parse(settings, option, *given[option]) if option in _SETTABLE else None
        for option in given
    }


def project_may_set(option: str, value: object) -> bool:
    """Anyone can write a repository's file, so it may tighten a guard but never loosen one."""
    return option in _HARMLESS or (option, value) in _TIGHTENING.items()


def _from_file(path: Path) -> dict[str, tuple[str, Any]]:
    """Give each option's origin, for error messages, and its value."""
    if not path.is_file():
        return {}
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from error
    if unknown := table.keys() - OPTIONS:
        raise UserError(f"{path}: unknown option {min(unknown)}; known: {', '.join(OPTIONS)}")
    return {option: (f"{option} in {path}", value) for option, value in table.items()}


def _from_variables(environ: Mapping[str, str]) -> dict[str, tuple[str, Any]]:
    """A later name overrules an earlier one, so ours overrule context-mode's."""
    names = [("CONTEXT_MODE_DATA_DIR", "dir"), ("CTX_FETCH_STRICT", "fetch_strict")]
    names += [(prefix + option.upper(), option) for prefix in _PREFIXES[::-1] for option in OPTIONS]
    return {
        option: (name, text) for name, option in names if (text := environ.get(name, "").strip())
    }


def _parse(defaults: Settings, option: str, origin: str, value: object) -> Any:
    """Convert `value` to the type of the option's default."""
    default = getattr(defaults, option)
    text = str(value)

    def require(valid: bool, expected: str) -> None:
        if not valid:
            raise UserError(f"{origin} must be {expected}, not {text!r}")

    if isinstance(default, bool):
        require(text.lower() in _SWITCH, "true or false")
        return _SWITCH[text.lower()]
    if isinstance(default, int):
        least = MIN_BUDGET if option.endswith("_bytes") else 1
        require(text.isdecimal() and int(text) >= least, f"a whole number of at least {least}")
        return int(text)
    if isinstance(default, tuple):
        items = value if isinstance(value, list) else text.replace(",", "\n").splitlines()
        return tuple(filter(None, (str(item).strip() for item in items)))
    if isinstance(default, Path):
        path = defaults.home / text[2:] if text.startswith("~/") else Path(text)
        require(path.is_absolute(), "an absolute path")
        return path
    if choices := _CHOICES.get(option):
        require(text in choices, " or ".join(choices))
    return text
