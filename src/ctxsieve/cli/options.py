"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, current_project, project_at
from ctxsieve.base.settings import (
    DEFAULT_MODEL,
    RETRIEVAL_MODES,
    Settings,
    in_project,
    load_settings,
)

if TYPE_CHECKING:
    from ctxsieve.store.workspace import Workspace

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_retrieval_options(parser: argparse.ArgumentParser) -> None:
    # Without defaults of their own, these work both before and after a command's name.
    group = parser.add_argument_group("retrieval", argument_default=argparse.SUPPRESS)
    group.add_argument("--retrieval", choices=RETRIEVAL_MODES, help="default: hybrid")
    group.add_argument(
        "--no-rescore", dest="rescore", action="store_false", help="skip the rescoring model"
    )
    group.add_argument(
        "--model", help=f"{DEFAULT_MODEL} (the default), multilingual, or a hub id or folder"
    )
    group.add_argument("--tuning", type=_existing_file, help="a TOML file of sizes and weights")


def add_project_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", type=Path, help="default: the project around this folder")


def settings_for(args: argparse.Namespace) -> Settings:
    """Flags win over variables, those over the project's file, and that over the user's."""
    settings = load_settings()
    return with_options(in_project(settings, named_project(args, settings).root), args)


def with_options(settings: Settings, args: argparse.Namespace) -> Settings:
    given = vars(args).keys() & {"retrieval", "rescore", "model", "tuning"}
    return settings._replace(**{option: getattr(args, option) for option in given})


def named_project(args: argparse.Namespace, settings: Settings) -> Project:
    if not isinstance(folder := getattr(args, "project", None), Path):
        return current_project(settings)
    project = project_at(settings, folder)
    has_store = project.root == project.workdir and project.folder.exists()
    if not (folder.is_dir() or has_store):  # A project that has been removed can still be purged.
        raise UserError(f"--project {folder} is not a folder")
    return project


def open_workspace(args: argparse.Namespace, settings: Settings) -> "Workspace":
    from ctxsieve.store.workspace import Workspace

    return Workspace(settings, named_project(args, settings))


def start_loading_models(settings: Settings) -> None:
    from ctxsieve.store import models

    models.start_loading(settings)


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def label(argument: str) -> str:
    """Spell bytes that are not text as a stored label does."""
    return argument.encode("utf-8", "backslashreplace").decode()


def _existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text)
