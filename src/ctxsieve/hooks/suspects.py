"""Gives the source that failing tests point to, which an agent would otherwise read next.

Few bugs lie in the function that crashed, and a failed assertion names no function at all. So
suspicion starts at the frames, at the names that the tests use and at the words of their titles,
and spreads from each function to those that it calls.
"""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.private import append_record, read_records
from ctxsieve.base.project import project_at
from ctxsieve.digest import Cause
from ctxsieve.digest.format import Problem
from ctxsieve.hooks.codebase import Codebase, Function
from ctxsieve.hooks.hook import Hook
from ctxsieve.memory.journal import recorded
from ctxsieve.policy.rules import load_rules
from ctxsieve.text.budget import size
from ctxsieve.text.secrets import masking_note

_CAUSES, _TESTS_PER_CAUSE, _CALLERS, _POINTERS = 12, 8, 6, 4
_FRAME_WEIGHT, _WORD_WEIGHT, _CALLEE_WEIGHT = 2, 0.5, 0.5
_LEAST_CHANCE = 0.08  # Lower values add few hits, and double the size of the quotes.
_TEST_LINES = 15  # So many lines before a failure stand for a test that is no named function.
_LINES_AROUND_FRAME = 30
_HEADING = "[The source that these failures point to. The fault may lie elsewhere.]"
_LONG_DOCSTRING = r'(:\n +r?"""(?:(?!""").)*\n)(?:(?!.*""").*\n){3,}(?= *""")'

Suspicion = defaultdict[Function, float]


def source_for(hook: Hook, causes: Sequence[Cause], folder: Path, room: int) -> str:
    """Quote the likeliest functions in `room` bytes, less those that the reader knows already."""
    causes = [cause for cause in causes if cause.tests][:_CAUSES]
    printed = [place.file for cause in causes for place in cause.places]
    if not (printed and hook.project.holds(folder.resolve())):
        return ""
    root, rules = project_at(hook.settings, folder).root, load_rules(hook.settings, hook.project)
    code = Codebase(folder, root, printed, rules)
    frames = [frame for cause in causes for frame in _frames(code, cause.problems[0])]
    known = _known(hook)
    quotes: dict[Function, str] = {}
    pointers, keys = [], []
    room -= size(_HEADING) + len("\n")
    for function in _ranked(code, causes):
        if any(each.holds(function) for each in quotes):
            continue
        path = os.path.normpath(folder / function.file)
        key, quote = f"{path} {function.name}", _quote(code, function, frames)
        if size(quote) >= room:
            pointers.append(f"{function.name} {function.file}:{function.first}-{function.last}")
            continue
        # What the reader knows still takes its room, or each rerun would bring worse suspects.
        room -= size(quote) + len("\n")
        if path not in known and key not in known:
            quotes[function] = quote
            keys.append(key)
    if not quotes:
        return ""
    with suppress(OSError):
        append_record(hook.note("sources"), {"reader": hook.reader, "given": keys})
    rest = f"[Other suspects: {', '.join(pointers[:_POINTERS])}]" if pointers else ""
    text = "\n".join(quotes.values())
    return "\n" + "\n".join(filter(None, [_HEADING, text, rest, masking_note(text)]))


def _known(hook: Hook) -> set[str]:
    """Name the files that the agent has changed, and the functions that it has been given."""
    changed = (event.changed for event in recorded(hook.project, hook.session))
    known = {os.path.normpath(hook.project.workdir / file) for file in changed if file}
    for record in read_records(hook.note("sources")):
        if hook.reader and record["reader"] == hook.reader:
            known.update(record["given"])
    return known


def _ranked(code: Codebase, causes: Sequence[Cause]) -> list[Function]:
    """Order the suspects from the likeliest. Each cause may have a bug of its own."""
    uses = Counter(_names(b"\n".join(code.texts[file] for file in code.tests)))
    chances: Suspicion = defaultdict(float)
    for cause in causes:
        suspicion = _suspicion(code, cause.problems[:_TESTS_PER_CAUSE], uses)
        for function, score in suspicion.items():
            chances[function] = max(chances[function], score / sum(suspicion.values()))
    likely = [function for function, chance in chances.items() if chance >= _LEAST_CHANCE]
    return sorted(likely, key=lambda f: (-chances[f], f))


def _suspicion(code: Codebase, failures: Sequence[Problem], uses: Counter[str]) -> Suspicion:
    """Suspect the functions that one cause's traces, tests and titles name, and their callees."""
    suspicion: Suspicion = defaultdict(float)
    frames = _frames(code, failures[0])
    crashed = filter(None, (code.around(*frame) for frame in frames if frame[0] in code.sources))
    for depth, function in enumerate(dict.fromkeys(crashed), 1):
        suspicion[function] += _FRAME_WEIGHT / depth

    test_file = next((file for file, _ in frames if file in code.tests), "")
    used = Counter(name for failure in failures for name in {*_names(_test(code, failure))})
    for name, count in used.items():
        # This is Ochiai's score, with the uses of a name in place of the coverage of a line.
        score = count / math.sqrt(len(failures) * max(count, uses[name]))
        for function in (namesakes := code.named(name, near=test_file)):
            suspicion[function] += score / len(namesakes)

    for word, count in Counter(word for each in failures for word in _title_words(each)).items():
        for function in (found := code.mentioning(word)):
            suspicion[function] += _WORD_WEIGHT * count / len(failures) / math.sqrt(len(found))

    for caller, score in sorted(suspicion.items(), key=lambda pair: (-pair[1], pair[0]))[:_CALLERS]:
        for namesakes in (callees := code.callees(caller)):
            share = _CALLEE_WEIGHT * score / math.sqrt(len(callees))
            for function in namesakes:
                suspicion[function] += share / len(namesakes)
    return suspicion


def _frames(code: Codebase, failure: Problem) -> list[tuple[str, int]]:
    return [(file, place.line) for place in failure.places if (file := code.find(place.file))]


def _test(code: Codebase, failure: Problem) -> bytes:
    """Give a failing test's title, its message, and its code up to where it failed."""
    parts = [re.sub(r"(?i)tests?_?", " ", failure.test).encode(), failure.message.encode()]
    for file, line in _frames(code, failure):
        if file in code.tests:
            test = code.around(file, line)
            parts.append(code.lines(file, test.first if test else line - _TEST_LINES, line))
    return b"\n".join(parts)


def _title_words(failure: Problem) -> set[str]:
    title = failure.test.rpartition("::")[2]
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}", title)} - {"test"}


def _names(text: bytes) -> list[str]:
    return re.findall(r"[A-Za-z_]\w+", text.decode("utf-8", "replace"))


def _quote(code: Codebase, function: Function, frames: list[tuple[str, int]]) -> str:
    """Of a long function that has crashed, quote only the lines around its frame."""
    file, first, last = function.file, function.first, function.last
    lines = [line for name, line in frames if name == file and first <= line <= last]
    if lines and last - first > 3 * _LINES_AROUND_FRAME:
        first = max(first, lines[0] - _LINES_AROUND_FRAME)
        last = min(last, lines[0] + _LINES_AROUND_FRAME)
    text = "\n".join(code.masked(file).split("\n")[first - 1 : last])
    text = re.sub(_LONG_DOCSTRING, r"\1[… the rest of the docstring]\n", text, count=1)
    return f"[{file}:{first}-{last}]\n{text}"
