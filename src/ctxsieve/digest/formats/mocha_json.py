"""Mocha's JSON reporter."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import javascript_failure, json_values, text


def read(lines: list[str]) -> Iterator[Report]:
    for block, run in json_values(r'\{"stats": ?\{"suites"', lines):
        problems = []
        for test in run["failures"]:
            stack = test["err"].get("stack") or test["err"].get("message", "")
            body = [line for line in stack.splitlines() if line.strip()]
            problems.append(javascript_failure(block, test["fullTitle"], body))
        tally = re.findall(r'"(?:passes|pending|failures)": ?\d+', "".join(text(lines, block[:9])))
        yield Report(block, problems, run["stats"]["failures"], tally, run["stats"]["passes"])


FORMAT = Format("mocha JSON", ('"suites":',), read)
