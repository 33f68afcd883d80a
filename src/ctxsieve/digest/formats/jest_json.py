"""The JSON reporter of Jest, which Vitest shares."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import javascript_failure, json_values, text


def read(lines: list[str]) -> Iterator[Report]:
    for block, run in json_values(r'\{"num(?:Failed|Total)TestSuites"', lines):
        problems, unloaded = [], 0
        for suite in run["testResults"]:
            failed = [test for test in suite["assertionResults"] if test["status"] == "failed"]
            messages = [(test["fullName"], "\n".join(test["failureMessages"])) for test in failed]
            if suite["status"] == "failed" and not failed:
                messages, unloaded = [("", suite["message"])], unloaded + 1
            for name, message in messages:
                body = [line for line in message.splitlines() if line.strip()]
                test = " › ".join(filter(None, [suite["name"], name]))
                problems.append(javascript_failure(block, test, body))
        counts = r'"num(?:Failed|Passed|Pending|RuntimeError)Test\w+": ?[1-9]\d*'
        tally = re.findall(counts, "".join(text(lines, block)))
        yield Report(
            block, problems, run["numFailedTests"] + unloaded, tally, run["numPassedTests"]
        )


FORMAT = Format("jest JSON", ('"numFailedTests"',), read)
