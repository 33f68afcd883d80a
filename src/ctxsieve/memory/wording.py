"""How memory words files and failures, whichever tool they come from."""

import os
import re
from itertools import islice
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.memory.event import Category, Details, Fact
from ctxsieve.text.plain import as_name, from_string

_GIST_CHARS = 400
_SEARCHED_CHARS = 100_000
_FAULT = (
    r"\b(?:FAIL(?:ED)?|ERROR|not ok|panic(?:ked)?|fatal)\b"
    r"|\berror(?:[:\[]| +[A-Z'])|(?:Error|Exception):"
)
_RULE_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", "QWEN.md", ".mdc")


def shown(path: Path, project: Project) -> str:
    return os.path.normpath(path).removeprefix(f"{project.workdir}{os.sep}")


def changed(path: str) -> Fact:
    return Fact(_category(path), f"changed {path}", Details(changed=as_name(path)))


def read(path: str) -> Fact:
    return Fact(_category(path), f"read {path}")


def gist(output: str) -> str:
    """The first two lines that name a fault, and the last line."""
    text = from_string(output, output=True).decode()[-_SEARCHED_CHARS:]
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    if len(text) > _GIST_CHARS:
        faults = (line for line in lines if re.search(_FAULT, line[:_GIST_CHARS]))
        lines = [line[: _GIST_CHARS // 3] for line in (*islice(faults, 2), *lines[-1:])]
    return " ".join(dict.fromkeys(lines))


def _category(path: str) -> Category:
    return "rule" if path.endswith(_RULE_FILES) else "file"
