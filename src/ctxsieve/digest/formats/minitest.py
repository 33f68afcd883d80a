"""Minitest, alone or as Rails runs it."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, frames, runs, text, until

_TALLY = r"(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips"
_TITLE = r"(?: *\d+\) )?(?:Failure|Error):$"
_END = r" *\d+\) Skipped:|(?:bin/)?rails test |Finished in "
_NAME = r"(.*?)(?: \[(\S+:\d+)\])?:$"
_FRAME = r" +\S+:\d+:in "
_ROUTINE = r"# Running:|[.FES]+$|\S+#.* = [\d.]+ s = [.FE]$|Finished in |(?:bin/)?rails test "


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        problems = []
        for block, _ in blocks(_TITLE, lines, run[:-1], _END):
            heading, *body = text(lines, block[1:]) or [""]
            if name := re.match(_NAME, heading):
                message, *details = until(_FRAME, body) or [""]
                places = frames([name[2] or "", *(x for x in body if re.match(_FRAME, x))])
                problems.append(Problem(block, message, places, details, test=name[1]))
        total, failures, errors, skips = map(int, tally.groups())
        failed = failures + errors
        yield Report(run, problems, failed, [tally.string], total - failed - skips)


FORMAT = Format("Minitest", (" assertions, ",), read, _ROUTINE)
