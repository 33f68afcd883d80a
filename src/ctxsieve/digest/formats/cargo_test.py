"""`cargo test`. Each test binary is a run."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import FILE, blocks, find, frames, runs, text, until

_TALLY = r"test result: \w+\. (\d+) passed; (\d+) failed;"
_CAPTURED = r"---- (.+) stdout ----$"
# Before Rust 1.73, the message stood in quotes in front of the place.
_PANIC = (
    r"thread '(?P<thread>[^']*)' (?:\(\d+\) )?panicked at (?:'(?P<message>.*)', )?"
    rf"(?P<place>(?P<file>{FILE}):(?P<line>\d+):\d+)"
)
_FRAME = rf"^ +at (?P<place>(?P<file>{FILE}):(?P<line>\d+):\d+)$"
_AFTER_MESSAGE = r"stack backtrace:|note: (?:run with|Some details)"
_ROUTINE = (
    r"test .* \.\.\. (?:ok|FAILED)$|running \d+ tests?$|(?:failures|successes):$"
    r"|[.iF]+(?: \d+/\d+)?$|\S+ --- FAILED$| +(?:Compiling|Finished|Downloading|Downloaded) "
)


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        lists = [block for block, _ in blocks("failures:$", lines, run[:-1])]
        listed = find(r"    (\S.*)", lines, lists[-1]) if lists else []
        captured = {x[1]: block for block, x in blocks(_CAPTURED, lines, run, "failures:$")}
        # With --nocapture, a panic is printed as it happens, under its test's name.
        loose = {x["thread"]: block for block, x in blocks(_PANIC, lines, run, "test |failures:$")}
        problems = [
            _failure(lines, captured.get(name[1]) or loose.get(name[1], range(at, at + 1)), name[1])
            for at, name in listed
        ]
        binary = [x.string for _, x in find(r" +(?:Running|Doc-tests) ", lines, run)][-1:]
        passed, failed = int(tally[1]), int(tally[2])
        yield Report(
            run, problems, failed, [*binary, tally.string], passed, (at for at, _ in listed)
        )


def _failure(lines: list[str], block: range, name: str) -> Problem:
    body = text(lines, block)
    start = 1 if re.match(_CAPTURED, body[0]) else 0
    if not (panics := find(_PANIC, body)):
        # The test returned an error, or should have panicked.
        message = body[-1] if start and len(body) > 1 else ""
        return Problem(block, message, frames([message]), test=name, printed=body[start:-1])
    at, panic = panics[0]
    said = [panic["message"]] if panic["message"] else until(_AFTER_MESSAGE, body[at + 1 :]) or [""]
    # A backtrace has the place of the panic again, and each test's own line as a closure.
    trace = [line for above, line in pairwise(body[at:]) if not above.endswith("{{closure}}")]
    callers = [x for x in frames(trace, _FRAME) if not x.text.endswith(panic["place"])]
    places = frames([panic["place"]]) + callers
    return Problem(block, said[0], places, said[1:], test=name, printed=body[start:at])


FORMAT = Format("cargo test", ("test result: ",), read, _ROUTINE)
