"""Ruff's JSON output."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Place, Problem, Report
from ctxsieve.digest.scanning import json_values


def read(lines: list[str]) -> Iterator[Report]:
    for block, findings in json_values(r'\[\{"cell": ', lines):
        problems = []
        for found in findings:
            path, line = found["filename"], found["location"]["row"]
            where = [Place(path, line, f"{path}:{line}")]
            rule = found["code"] or ""
            problems.append(Problem(block, found["message"], where, severity="finding", rule=rule))
        yield Report(block, problems, expected=None)


FORMAT = Format("ruff JSON", ('"noqa_row"',), read, order=1)
