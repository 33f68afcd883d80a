"""A trial's tasks, as its TOML file describes them."""

import re
import tomllib
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from ctxsieve.base.errors import UserError


class Task(BaseModel, extra="forbid"):
    name: str = Field(pattern=r"^[\w-]+$")
    kind: str
    prompt: str
    files: list[Path]
    """The files and folders that are copied into the project, relative to the TOML file."""
    answer: list[re.Pattern[str]] = []
    """The model's last message must match each of these."""
    check: str = ""
    """A shell command that must succeed in the project afterwards."""


class _TaskFile(BaseModel, extra="forbid"):
    task: list[Task] = Field(min_length=1)


def load_tasks(path: Path) -> list[Task]:
    try:
        tasks = _TaskFile.model_validate(tomllib.loads(path.read_text("utf-8-sig"))).task
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except ValueError as error:
        raise UserError(f"{path}: {error}") from error
    if len({task.name for task in tasks}) < len(tasks):
        raise UserError(f"{path}: two tasks have the same name")
    for task in tasks:
        if not (task.answer or task.check):
            raise UserError(f"{path}: task {task.name} needs an answer or a check")
        task.files = [(path.parent / file).resolve(strict=True) for file in task.files]
    return tasks
