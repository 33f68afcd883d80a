"""Reads listings that name no columns, but whose rows have a well-known form."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from ctxsieve.digest.data.excerpts import probes
from ctxsieve.digest.data.layout import Row, TableLayout
from ctxsieve.digest.lines import Lines

_MOST = {True: 0.6, False: 0.9}  # of the lines; `ls -lR` has a heading for each folder
_LEAST_ID = 100
_UNEVEN_LINES = 26  # by which the steps between the sampled lines may differ

# The groups of each pattern name the columns.
_UNMISTAKABLE = (
    # ls -l
    r"(?P<mode>[-dlbcps][-rwxsStT]{9}\S?) +(?P<links>\d+) +(?P<owner>\S+) +(?P<group>\S+) +"
    r"(?P<size>(?:\d+, +)?\S+) +(?P<date>\d{4}-\S+ \S+(?: [-+]\d{4})?|\S+ +\S+ +\S+) +(?P<name>.+)",
    # git blame
    r"(?P<commit>\^?[\da-f]{7,40}) (?:\S+ +)?\((?P<author>[^(]*?) +(?P<date>\d{4}-\S+) .*?\d\)"
    r" ?(?P<text>.*)",
)
_LIKELY = (
    r" *(?P<amount>\d[\d.,]*[KMGT]?)[ \t]+(?P<name>[^\d\s][^\t]*)",  # du, wc -l, uniq -c
    r"(?P<file>[^\s:]+):(?P<count>\d+)",  # grep -c
    r" (?P<file>\S.*?) +\| +(?P<lines>\d+|Bin)\b.*",  # git diff --stat
    # git status -s, git diff --name-status
    r"(?P<status>[ACDMRTU]\d*\t|(?!  )[ ACDMRU?]{2} )(?P<file>\S+(?:(?:\t| -> )\S+)?|\".*)",
)


def listed(lines: Lines, *, only_sure: bool) -> TableLayout | None:
    sample = [line for line in probes(lines) if line]
    for form in map(re.compile, _UNMISTAKABLE if only_sure else _LIKELY):
        rows = list(filter(None, map(form.fullmatch, sample)))
        if len(rows) > _MOST[only_sure] * len(sample) and not _are_numbered(rows):
            return TableLayout(partial(_read, form), list(form.groupindex), 0, 1, pads=False)
    return None


def _are_numbered(rows: list[re.Match[str]]) -> bool:
    """Whether the first cells count the lines, as in `cat -n`, or are the ids of processes."""
    numbers = [int(row[1]) for row in rows if row[1].isdigit() and len(row[1]) < 10]
    steps = [b - a for a, b in pairwise(numbers)]
    if not steps:
        return False
    are_ids = min(numbers) >= _LEAST_ID and len(set(numbers)) * 3 < len(numbers)
    return are_ids or (min(steps) > 0 and max(steps) - min(steps) <= _UNEVEN_LINES)


def _read(form: re.Pattern[str], lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        row = form.fullmatch(line)
        yield number, list(row.groups()) if row else [line]
