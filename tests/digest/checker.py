"""Recounts what a digest of a run or a log says, from the raw text alone.

It imports nothing from ctxsieve, so that it cannot share a mistake with the digest.
"""

import html
import json
import re
from itertools import combinations

CUT = r"\[… (\d+) B cut\]"
WORD = r"[^\s;=()\[\]{}\"'|]+"
STAMP = r"(?m)^\d{4}-\S+\.\d{7}Z ?"
ENDS = r"first (.+), last (.+)|(.+?)(?: ×(\d+))? …"
SPAN = r"lines? (\d+)(?:-(\d+))?"
CAUSE = rf"\[([\d,]+) (failure|error|warning|finding)s?\b(.*?){SPAN}\]"


def check(raw, digest):
    lines = re.sub(STAMP, "", raw).removesuffix("\n").split("\n")
    head, *rows = digest.split("\n")
    assert f"digest of {len(lines):,} line" in head
    rows = [
        row for row in rows if not re.match(r"\[(since the|went|new:|fixed:|with an|no lo)", row)
    ]
    # A report may quote numbered code, so the fallback's rows are found from the end.
    start = len(rows)
    while start and re.match(r"\d+( \(×[\d,]+\))?: |\[not shown: [\d,]+ line", rows[start - 1]):
        start -= 1
    check_reports(lines, rows[:start])
    check_fallback(lines, rows[start:], is_all=not start)


def number(text):
    return int(text.replace(",", ""))


def is_cut_from(line, shown):
    """Whether `shown` is the line, less as many bytes as each of its cuts says."""
    pieces = re.split(CUT, shown)
    rest = line.encode()
    for text, cut in zip(pieces[::2], [*pieces[1::2], 0], strict=True):
        if not rest.startswith(text.encode()):
            return False
        rest = rest[len(text.encode()) + int(cut) :]
    return not rest.strip()


def check_fallback(lines, rows, is_all):
    covered, quoted, folded, hidden, order = set(), 0, 0, 0, []
    for row in rows:
        if found := re.match(r"\[not shown: ([\d,]+) lines?(?:.* line (\d+)\))?", row):
            hidden = number(found[1])
            assert not found[2] or int(found[2]) not in order, row
            continue
        at, count, text = re.match(r"(\d+)(?: \(×([\d,]+)\))?: (.*)", row).groups()
        order.append(int(at))
        if count:
            covered |= check_fold(lines, int(at) - 1, number(count), text, is_all)
            folded += number(count)
        else:
            assert is_cut_from(lines[int(at) - 1], text), row
            covered.add(int(at) - 1)
            quoted += 1
    assert order == sorted(set(order))
    if is_all and rows:
        filled = {at for at, line in enumerate(lines) if any(map(str.isalnum, line))}
        assert len(filled - covered) <= hidden, "some lines are not accounted for"
        assert folded + hidden <= len(filled) <= folded + hidden + quoted


def check_fold(lines, first, count, pattern, is_all):
    """Returns the lines that fit. Those that fit two patterns are counted under one of them."""
    opening, *cut = re.split(CUT, pattern)
    pieces = re.split(r"‹(.*?)›", re.sub(r"‹[^›]*$", "", opening) if cut else opening)
    slots, expression = pieces[1::2], ""
    for text, slot in zip(pieces[::2], [*slots, None], strict=True):
        expression += r"\s*".join(map(re.escape, re.split(r"\s+|(?<=\W)|(?=\W)", text)))
        if slot is not None:
            expression += rf"\s*({slot_expression(slot)})\s*"
    expression = re.sub(r"(\\s\*)+", r"\\s*", rf"\s*{expression}\s*") + ("" if cut else "$")
    matches = {at: m.groups() for at, line in enumerate(lines) if (m := re.match(expression, line))}
    assert first in matches, pattern
    assert len(matches) >= count, pattern
    if len(matches) == count:
        for slot, values in zip(slots, zip(*matches.values(), strict=True), strict=True):
            check_slot(slot, values)
    elif is_all:
        assert slots or cut or len({lines[at] for at in matches}) > 1, pattern
    return set(matches)


def slot_expression(slot):
    if re.fullmatch(r"[-\d.]+ to [-\d.]+", slot):
        return r"-?[\d.]+"
    if re.fullmatch(ENDS, slot):
        return rf"{WORD}|(?<=\[)[^\]]+"
    return "|".join(re.escape(value.split(" ×")[0]) for value in slot.split("|"))


def check_slot(slot, values):
    if found := re.fullmatch(r"([-\d.]+) to ([-\d.]+)", slot):
        numbers = list(map(float, values))
        assert (min(numbers), max(numbers)) == (float(found[1]), float(found[2])), slot
    elif found := re.fullmatch(ENDS, slot):
        if found[4]:
            assert values.count(found[3]) == int(found[4]) == max(map(values.count, values)), slot
            return
        assert values[0] == (found[1] or found[3]) and found[2] in (None, values[-1]), slot
    else:
        for value, _, count in (each.partition(" ×") for each in slot.split("|")):
            assert values.count(value) == int(count) if count else value in values, slot


def holds(text, shown):
    """Whether each piece of `shown` is in the text, as it is or escaped for JSON or XML."""
    pieces = [piece.strip() for piece in re.split(CUT, shown)[::2]]
    return all(
        piece in text
        or any(json.dumps(piece, ensure_ascii=a)[1:-1] in text for a in (True, False))
        or piece in html.unescape(text)
        or " ".join(piece.split()) in " ".join(text.split())
        for piece in pieces
    )


def check_reports(lines, rows):
    def between(first, last):
        assert 1 <= int(first) <= int(last or first) <= len(lines)
        return "\n".join(lines[int(first) - 1 : int(last or first)])

    runs, whole, scope, size, worded = [], "\n".join(lines), "", 0, 0
    for row in rows:
        if found := re.fullmatch(CAUSE, row):
            size, worded, scope = number(found[1]), 0, between(found[4], found[5])
            if runs[-1]["is_scattered"]:
                scope = runs[-1]["text"]
            runs[-1]["failures"] += size if found[2] == "failure" else 0
            if place := re.search(r" at (?:File \")?([^\s:\"]+\.\w+)\D{1,8}(\d+)", found[3]):
                assert place[1] in whole and place[2] in scope + whole, row
            if shared := re.match(r" at (.+?)(?:, as before)?(?:; e\.g\.|:) ", found[3]):
                check_place(shared[1], size, runs[-1]["text"])
        elif found := re.fullmatch(rf"\[another: .*, {SPAN}\]", row):
            scope = runs[-1]["text"] if runs[-1]["is_scattered"] else between(found[1], found[2])
        elif found := re.fullmatch(rf"\[(?!trace|also)[^\]]+?, {SPAN}(; .+)?\]", row):
            scope = between(found[1], found[2])
            runs.append({"failures": 0, "tally": [], "text": scope})
            # These runners print a test's messages as it runs, and its result later.
            runs[-1]["is_scattered"] = row.startswith(("[go test", "[CTest"))
            size = 0
        elif found := re.match(r"\[([\d,]+) of them[^\]]*\] ?(.*)", row):
            worded += number(found[1])
            assert worded <= size, row
            fixed = re.split(r"‹.*?(?:›|$)|^[^‹]*›", found[2].replace("(none)", ""))
            assert "B cut" in row or all(holds(runs[-1]["text"], piece) for piece in fixed), row
        elif found := re.fullmatch(r"\[other messages: ([\d,]+) of them\]", row):
            assert worded + number(found[1]) <= size and number(found[1]) < size, row
        elif found := re.fullmatch(r"\[also .*?(?: and ([\d,]+) more)?\]", row):
            assert number(found[1] or "0") < size - 1, row
        elif found := re.fullmatch(r"\[trace: (.*?)(?: and \d+ more)?\]", row):
            assert all(holds(scope, frame) for frame in found[1].split(", ")), row
        elif row.startswith("[not shown: "):
            return
        elif row == "[it printed]":
            scope = runs[-1]["text"]  # Some runners print it long before the report.
        elif not re.fullmatch(r"\[\d+ of [\d,]+ lines\]", row):
            assert holds(scope, row), row
            if not size:
                runs[-1]["tally"].append(row)
    for run in runs:
        check_tally(run["failures"], " ".join(run["tally"]))


def check_place(place, failures, run):
    """Each failure at a place must name it, and no passing Go test may have written from there."""
    run = html.unescape(run).replace('\\"', '"')
    assert len(re.findall(rf"{re.escape(place)}(?!\d)", run)) >= failures, place
    for test, written in re.findall(r"=== RUN +(\S+)\n((?: +\S+\.go:.*\n)+)", run):
        assert f"--- PASS: {test} " not in run or f" {place}: " not in written, place


def check_tally(failures, tally):
    """The failures that are listed must be a sum of numbers in the run's own tally."""
    numbers = [int(each) for each in re.findall(r"(?<![\w./])\d+(?![\d.]*(?:s|ms)\b)", tally)]
    sums = {sum(some) for count in (1, 2, 3) for some in combinations(numbers[:20], count)}
    counts_failures = numbers and re.search("(?i)fail|err", tally)
    assert not failures or not counts_failures or failures in sums, tally
