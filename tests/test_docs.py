"""The manual covers the product, and the code keeps the shape that the manual describes."""

import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from ctxsieve.base.settings import OPTIONS
from ctxsieve.cli.options import build_parser
from ctxsieve.server.schema import schema_of
from ctxsieve.server.tools import TOOLS
from ctxsieve_eval.cli import build_parser as build_eval_parser
from ctxsieve_retrieval.config import Chunking, Fusion, Ranking

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def test_every_tool_parameter_and_setting_is_documented():
    names = [
        *OPTIONS,
        *(field.name for part in (Chunking, Ranking, Fusion) for field in fields(part)),
    ]
    for tool in TOOLS:
        names += [tool.name, *schema_of(tool.params)["properties"]]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("parser", [build_parser(), build_eval_parser()], ids=lambda p: p.prog)
def test_every_command_is_documented(parser):
    commands = parser._subparsers._group_actions[0].choices.keys() - {"help"}
    assert [name for name in commands if f"{parser.prog} {name}" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def test_the_library_example_runs(tmp_path):
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/retrieval.md").read_text("utf-8"), re.S
    )[:1]
    shown = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, capture_output=True, text=True
    )
    assert "connection refused" in shown.stdout, shown.stderr


def test_the_library_reads_no_variable():
    files = (ROOT / "retrieval").rglob("*.py")
    assert [
        file.name
        for file in files
        if re.search(r"os\.environ\.get|getenv", file.read_text("utf-8"))
    ] == []
