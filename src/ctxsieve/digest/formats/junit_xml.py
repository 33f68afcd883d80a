"""JUnit XML, which test runners of every language can write."""

import re
from collections.abc import Iterator
from pyexpat import ExpatError, ParserCreate
from typing import NamedTuple

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import find, frames, runs

_START = r"(?:<\?xml [^>]*>)?<testsuites?\b|<\?xml "
_TRACE = r"\s*at |\s+\.\.\. \d|\S+:\d+$|unknown file$|FAILED:$"


class Element(NamedTuple):
    """ElementTree would do, but it does not say on which line an element stands."""

    tag: str
    attributes: dict[str, str]
    lines: list[int]
    text: list[str]
    children: list["Element"]

    def descendants(self, *tags: str) -> Iterator["Element"]:
        for child in self.children:
            yield from [child] if child.tag in tags else child.descendants(*tags)


def read(lines: list[str]) -> Iterator[Report]:
    closer = "</testsuites>" if find(".*</testsuites>$", lines) else "</testsuite>"
    for run, _ in runs(f".*{closer}$", lines):
        extent = range(next((at for at, _ in find(_START, lines, run)), run.stop), run.stop)
        document = "\n".join(lines[extent.start : extent.stop])
        if not (root := _parse(document, extent.start)):
            continue
        cases = list(root.descendants("testcase"))
        problems = [_failure(x, fault) for x in cases for fault in _faults(x)[:1]]
        suites = list(root.descendants("testsuite"))
        counts = [x.attributes.get(key, "") for x in suites for key in ("failures", "errors")]
        stated = sum(int(count) for count in counts if count.isdecimal())
        # Some runners count each failed assertion, of which one test may have several.
        expected = len(problems) if stated == sum(len(_faults(x)) for x in cases) else stated
        passed = sum(not any(x.descendants("failure", "error", "skipped")) for x in cases)
        tally = re.findall(r'<testsuites? [^>]*?\b((?:name|tests)="[^>]*)', document)[:1]
        yield Report(extent, problems, expected, tally, passed, extent)


def _faults(case: Element) -> list[Element]:
    return list(case.descendants("failure", "error"))


def _failure(case: Element, fault: Element) -> Problem:
    title = case.attributes.get("name", "")
    name = " › ".join(filter(None, [case.attributes.get("classname"), title]))
    body = [line for line in "".join(fault.text).split("\n") if line.strip()]
    said, places = fault.attributes.get("message", "").strip().splitlines(), frames(body)
    if places and places[0].file.endswith(".py"):
        places.reverse()  # Python puts the innermost frame last, and the body is mostly code.
    else:
        # The body often starts with the message again, after the type of the exception.
        said = body if said and body and said[0] in body[0] else list(dict.fromkeys(said + body))
    said = [line for line in said if not re.match(_TRACE, line) and f"::{title}" not in line]
    message, *details = said or [fault.attributes.get("type", "")]
    printed = "".join(x for out in case.descendants("system-out", "system-err") for x in out.text)
    block = range(case.lines[0], case.lines[-1] + 1)
    return Problem(block, message, places, details, "", name, printed.strip().splitlines())


def _parse(document: str, start: int) -> Element | None:
    """None unless it is well-formed and defines no entities, which could expand to any size."""
    parser, stack = ParserCreate("utf-8"), [Element("", {}, [], [], [])]

    def enter(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, [start + parser.CurrentLineNumber - 1], [], [])
        stack[-1].children.append(element)
        stack.append(element)

    parser.StartElementHandler = enter
    parser.EndElementHandler = lambda _: stack.pop().lines.append(
        start + parser.CurrentLineNumber - 1
    )
    parser.CharacterDataHandler = lambda text: stack[-1].text.append(text)
    try:
        return stack[0] if "<!ENTITY" not in document and parser.Parse(document, True) else None
    except ExpatError:
        return None


FORMAT = Format("JUnit XML", ("</testsuite>",), read)
