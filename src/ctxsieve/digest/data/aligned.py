"""Recognises tables that are laid out with spaces, such as those of `kubectl`, `ps` and `ls -l`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from unicodedata import east_asian_width

from ctxsieve.digest.data.column import holds_figures
from ctxsieve.digest.data.sample import decoded, mostly
from ctxsieve.digest.data.table import Row, Table, is_header, is_rule
from ctxsieve.digest.lines import Lines

# These listings have no header, so the groups of each pattern name its columns.
UNMISTAKABLE_LISTINGS = (
    # ls -l
    r"(?P<mode>[-dlbcps][-rwxsStT]{9}\S?) +(?P<links>\d+) +(?P<owner>\S+) +(?P<group>\S+) +"
    r"(?P<size>(?:\d+, +)?\S+) +(?P<date>\d{4}-\S+ \S+(?: [-+]\d{4})?|\S+ +\S+ +\S+) +(?P<name>.+)",
    # aws s3 ls, which pads a size to ten places
    r"(?P<date>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) (?=[ \d.]{6}[ \w]{3}\S ) *"
    r"(?P<size>\d+|[\d.]+ (?:Bytes?|[KMGT]iB)) (?P<key>\S.*)",
    # git blame
    r"(?P<commit>\^?[\da-f]{7,40}) (?:\S+ +)?\((?P<author>[^(]*?) +(?P<date>\d{4}-\S+) .*?\d\)"
    r" ?(?P<text>.*)",
)
LIKELY_LISTINGS = (
    r"(?P<amount>\d[\d.,]*[KMGT]?)\t(?P<name>[^\d\s][^\t]*)",  # du
    r" *(?P<amount>\d+) (?P<name>[^\d\s]\S*)",  # wc -l, uniq -c
    r"(?P<file>[^\s:]+):(?P<count>\d+)",  # grep -c
    r" (?P<file>\S.*?) +\| +(?P<lines>\d+|Bin)\b.*",  # git diff --stat
    # git status -s, git diff --name-status
    r"(?P<status>[ACDMRTU]\d*\t|(?!  )[ ACDMRU?]{2} )(?P<file>\S+(?:(?:\t| -> )\S+)?|\".*)",
)

_OPENING_BYTES = 1 << 16
_TITLE_LINES, _SAMPLE_ROWS, _LEAST_ROWS = 10, 25, 5
_GUTTER_SHARE = 0.85  # of the rows have a space where two columns meet


def listing(lines: Lines, patterns: Iterable[str], share: float) -> Table | None:
    """A table, if more than `share` of the lines match one of these patterns."""
    sample = [line for line in lines.sample if line]
    for pattern in patterns:
        if mostly(sample, pattern + "$", share):
            form = re.compile(pattern)
            return Table(lines, partial(_read_groups, form), list(form.groupindex), 0, 1)
    return None


def aligned(lines: Lines) -> Table | None:
    """A table under a line of names that are padded to the width of their columns."""
    opening = decoded(lines, _OPENING_BYTES)
    for number, header in enumerate(opening[:_TITLE_LINES], 1):
        words = header.split()
        is_padded = "  " in (header if header.isupper() else header.strip())
        if len(words) > 1 and is_padded and is_header(words):
            below = opening[number : number + _SAMPLE_ROWS] + lines.sample[1:]
            rows = [line for line in below if not is_rule([line]) and line != header]
            if len(rows) >= _LEAST_ROWS and (table := _under(lines, number, header, rows)):
                return table
    return None


def _under(lines: Lines, number: int, header: str, rows: list[str]) -> Table | None:
    words = header.split()
    split = [cells for row in rows if len(cells := row.split(None, len(words) - 1)) == len(words)]
    columns = enumerate(zip(*split, strict=True)) if 2 * len(split) > len(rows) else ()
    figures = [place for place, cells in columns if holds_figures(cells)]
    if cuts := _cuts(header, rows):
        names = [header[cut].strip() for cut in cuts]
        read = partial(_read_columns, cuts, figures if names == words else [])
        return Table(lines, read, names, number, number + 1)
    # Wide values push the rows of `ps` out of line, but its cells are single words.
    if len(split) >= len(rows) - 1 and len(figures) >= max(2, len(words) // 3):
        form = re.compile(r"\s*+" + r"\s++".join([r"(\S++)" for _ in words[1:]] + ["(.*)"]))
        return Table(lines, partial(_read_groups, form), words, number, number + 1)
    return None


def _cuts(header: str, rows: list[str]) -> list[slice]:
    """Where the columns are. Two words name different columns if a gutter runs between them."""
    words = list(re.finditer(r"\S+", header))
    starts = [0]
    for (left, right), following in zip(pairwise(words), [*words[2:], None], strict=True):
        blanks, gutter = max(
            (sum(row[at : at + 1] in ("", " ") for row in rows), at)
            for at in {left.end(), (left.end() + right.start()) // 2, right.start() - 1}
        )
        below = slice(gutter, right.end() if following else None)
        is_empty = sum(not row[below].strip() for row in rows) >= _GUTTER_SHARE * len(rows)
        if right.start() - left.end() == 1 and (is_empty or 2 * blanks < len(rows)):
            continue  # The two words are one name.
        if blanks < _GUTTER_SHARE * len(rows):
            return []
        starts.append(gutter + 1)
    cuts = [slice(*span) for span in pairwise([*starts, None])]
    filled = (sum(bool(row[cut].strip()) for row in rows) for cut in cuts)
    if sum(count >= _GUTTER_SHARE * len(rows) for count in filled) < max(2, len(cuts) // 2):
        return []
    # A list of options or commands with their descriptions has two columns too, but no header.
    is_list = len(cuts) == 2 and len(words) > 3
    is_data = any(row[cuts[0]].strip() == header[cuts[0]].strip() for row in rows)
    return [] if is_list or is_data else cuts


def _read_columns(cuts: list[slice], figures: list[int], lines: Iterable[str]) -> Iterator[Row]:
    """A row that is out of line divides at any space if its `figures` then fit, or at wide gaps."""
    gutters = [slice(cut.start - 1, cut.start) for cut in cuts[1:]]
    for number, line in enumerate(lines, 1):
        cells = [line[cut].strip() for cut in cuts]
        is_in_line = not "".join(line[gutter] for gutter in gutters).strip()
        is_wide = not line.isascii() and any(east_asian_width(x) in "WF" for x in line)
        if not is_in_line or (figures and not all(cells)) or is_wide:
            words, apart = line.split(None, len(cuts) - 1), re.split(r"\s{2,}", line.strip())
            if figures and len(words) == len(cuts) and all(words[x][0].isdigit() for x in figures):
                cells = words
            elif len(apart) == len(cuts):
                cells = apart
            elif not is_in_line:
                cells = [line]
        yield Row(number, number, cells)


def _read_groups(form: re.Pattern[str], lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        match = form.fullmatch(line)
        yield Row(number, number, [cell.strip() for cell in match.groups()] if match else [line])
