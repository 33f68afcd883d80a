"""RSpec, with the progress or the documentation formatter."""

import re
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, frames, runs, text, until

_TALLY = r"(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?"
_FRAME = r" +# \S+:\d+"
_SOURCE = r" +(?:[\d.]+\) )?Failure/Error: ?(.*)"
_ROUTINE = r"[.F*]+$|Failures:$|Finished in |Failed examples:$|rspec \S+ # "


def read(lines: list[str]) -> Iterator[Report]:
    found = list(runs(_TALLY, lines))
    for run, tally in found:
        problems = [
            _failure(block, title[1], text(lines, block[1:]))
            for part, _ in blocks("Failures:$", lines, run, end=r"\S")
            for block, title in blocks(r"  \d+\) (.*)", lines, part)
        ]
        total, failed, pending = map(int, tally.groups("0"))
        extent = range(run.start, len(lines)) if run is found[-1][0] else run
        explained = [at for part, _ in blocks("Pending: ", lines, run, end=r"\S") for at in part]
        # The documentation formatter lists every example, indented under its group.
        listing = run[
            : len(until("Pending: |Failures:$|Finished in ", lines[run.start : run.stop]))
        ]
        if len(examples := find(r"(?:  )+\S", lines, listing)) >= total:
            explained += (at for at, _ in examples)
        yield Report(extent, problems, failed, [tally.string], total - failed - pending, explained)


def _failure(block: range, name: str, body: list[str]) -> Problem:
    places = frames(line for line in body if re.match(_FRAME, line))
    at, source = next(((at, x[1]) for at, x in find(_SOURCE, body)), (-1, ""))
    said = [line for line in body[at + 1 :] if not re.match(rf"{_FRAME}| +\(compared using", line)]
    if at >= 0 and not source:
        # Code of several lines stands below its heading, up to the message.
        depth = len(body[at]) - len(body[at].lstrip())
        ends = find(rf" {{{depth}}}\S| +expected", said)
        said = said[ends[0][0] :] if ends else said
    # An exception has its class on one line, and its message on the next.
    if len(said) > 1 and re.fullmatch(r" +[A-Z][\w:]+:", said[0]):
        said[:2] = said[1], said[0]
    return Problem(block, "".join(said[:1]).strip(), places, said[1:], source, name)


FORMAT = Format("RSpec", (" example, ", " examples, "), read, _ROUTINE)
