"""ESLint's JSON formatter."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Place, Problem, Report
from ctxsieve.digest.scanning import json_values


def read(lines: list[str]) -> Iterator[Report]:
    for block, files in json_values(r'\[\{"filePath"', lines):
        problems = []
        for file in files:
            for found in file["messages"]:
                path, line = file["filePath"], found.get("line", 1)
                problem = Problem(
                    block,
                    found["message"].partition("\n")[0],
                    [Place(path, line, f"{path}:{line}")],
                    severity="error" if found["severity"] == 2 else "warning",
                    rule=found["ruleId"] or "",
                )
                problems.append(problem)
        yield Report(block, problems, sum(f["errorCount"] + f["warningCount"] for f in files))


FORMAT = Format("eslint JSON", ('"filePath"',), read, order=1)
