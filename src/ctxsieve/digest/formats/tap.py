"""The Test Anything Protocol, as Bats, Node, tape and Perl write it. Its plans are its tally."""

import re
from bisect import bisect
from collections.abc import Iterator

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import blocks, find, frames, text, until

_RESULT = r"( *)(not )?ok \d+(?: -)? ?(.*?)(?: # (?i:(skip|todo)).*)?$"
_END = r"\S(?<!#)| *(?:1\.\.\d|# Subtest)|# (?:tests \d|Looks like)"
_TALLY = r"1\.\.\d+$|# (?:tests|pass|fail|cancelled|skip\w*) +[1-9]|# Looks like |Bail out!"
_MESSAGE = r" +(?:error|message): (?:[|>]-?$|(.*))"
_NOISE = r" *(?:---|\.\.\.)$| +(?:duration_ms|type|location|failureType|code|name|operator): "
_STACK = r" +(?:stack|at):"
_COMMENT_FRAME = r"(?:at|file) (?P<place>(?P<file>\S+?),? line (?P<line>\d+))"
_ROUTINE = (
    r"TAP version| *1\.\.\d| *# Subtest|# (?:suites|cancelled|skipped|todo|duration_ms|fail) "
)


def read(lines: list[str]) -> Iterator[Report]:
    results = list(blocks(_RESULT, lines, end=_END))
    planned = sum(int(plan[1]) for _, plan in find(r"1\.\.(\d+)$", lines))
    if not results or planned != sum(not result[1] for _, result in results):
        return
    # The runner tape, which pads its count of passes, names each test in a comment.
    titles = [at for at, _ in find("# ", lines)] if find("# pass  ", lines) else []
    problems, explained, passed = [], list(titles), 0
    failed_depth = -1
    for block, result in results:
        depth, body = len(result[1]), text(lines, block[1:])
        is_failure = result[2] and not result[4]
        # Subtests come before their parent, which fails only because they did.
        if is_failure and depth >= failed_depth:
            name = result[3]
            if above := bisect(titles, block.start):
                title = lines[titles[above - 1]].removeprefix("# ")
                name = f"{title} > {name}"
            problems.append(_failure(block, name, body))
        else:
            explained += [at for at in block if not lines[at].lstrip().startswith("#")]
            passed += not result[2] and not result[4]
        failed_depth = depth if is_failure else min(failed_depth, depth)
    tally = [found.string for _, found in find(_TALLY, lines)]
    yield Report(range(len(lines)), problems, None, tally[-6:], passed, explained)


def _failure(block: range, name: str, body: list[str]) -> Problem:
    """A failure is explained by a block of YAML, or else by comments."""
    if body and body[0].strip() != "---":
        return _commented_failure(block, name, body)
    said = [line for line in until(_STACK, body) if not re.match(_NOISE, line)]
    for at, field in find(_MESSAGE, said)[:1]:
        said = [field[1], *said[at + 1 :]] if field[1] else said[at + 1 :]
    places = frames(body[len(until(_STACK, body)) :]) or frames(x.replace("'", " ") for x in body)
    return Problem(block, "".join(said[:1]).strip(), places, said[1:], test=name)


def _commented_failure(block: range, name: str, body: list[str]) -> Problem:
    comments = [line.lstrip(" #") for line in body]
    is_heading = re.compile(r"Failed test\b|\(?(?:at \S+ line|from function|in test file)").match
    said = [line for line in comments if line and not is_heading(line)]
    places = frames(filter(is_heading, comments), _COMMENT_FRAME)
    return Problem(block, "".join(said[:1]), places, said[1:], test=name)


FORMAT = Format("TAP", ("\nok 1 ", "\nnot ok ", "\nok 2 "), read, _ROUTINE, order=1)
