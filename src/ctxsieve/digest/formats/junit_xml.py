"""JUnit XML, which test runners of every language can write."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, ParseError, fromstring

from ctxsieve.digest.format import Format, Problem, Report
from ctxsieve.digest.scanning import find, frames, runs

_START = r"(?:<\?xml [^>]*>)?<testsuites?\b|<\?xml "
_TRACE = r"\s*at |\s+\.\.\. \d|\S+:\d+$|unknown file$|FAILED:$"


def read(lines: list[str]) -> Iterator[Report]:
    closer = "</testsuites>" if find(".*</testsuites>$", lines) else "</testsuite>"
    for run, _ in runs(f".*{closer}$", lines):
        extent = range(next((at for at, _ in find(_START, lines, run)), run.stop), run.stop)
        document = "\n".join(lines[extent.start : extent.stop])
        try:
            # An entity could expand to any size, so a document that defines one is not parsed.
            root = fromstring("" if "<!ENTITY" in document else document)
        except ParseError:
            continue
        # ElementTree does not say on which line an element stands, so we look for the tags.
        starts = [at for at in extent for _ in range(lines[at].count("<testcase "))]
        cases, spans = list(root.iter("testcase")), pairwise([*starts, extent[-1]])
        problems = [
            _failure(case, fault, range(first, last + 1))
            for case, (first, last) in zip(cases, spans, strict=True)
            for fault in _children(case, "failure", "error")[:1]
        ]
        suites = root.findall("testsuite") if root.tag == "testsuites" else [root]
        stated = sum(int(x.get(key) or 0) for x in suites for key in ("failures", "errors"))
        # Some runners count each failed assertion, of which one test may have several.
        faults = sum(len(_children(case, "failure", "error")) for case in cases)
        passed = sum(not _children(case, "failure", "error", "skipped") for case in cases)
        tally = re.findall(r'<testsuites? [^>]*?\b((?:name|tests)="[^>]*)', document)[:1]
        expected = len(problems) if stated == faults else stated
        yield Report(extent, problems, expected, tally, passed, extent)


def _children(case: Element, *tags: str) -> list[Element]:
    return [child for child in case if child.tag in tags]


def _failure(case: Element, fault: Element, block: range) -> Problem:
    title = case.get("name", "")
    name = " › ".join(filter(None, [case.get("classname"), title]))
    body = [line for line in (fault.text or "").split("\n") if line.strip()]
    said, places = fault.get("message", "").strip().splitlines(), frames(body)
    if places and places[0].file.endswith(".py"):
        places.reverse()  # Python puts the innermost frame last, and the body is mostly code.
    else:
        # The body often starts with the message again, after the type of the exception.
        said = body if said and body and said[0] in body[0] else list(dict.fromkeys(said + body))
    said = [line for line in said if not re.match(_TRACE, line) and f"::{title}" not in line]
    message, *details = said or [fault.get("type", "")]
    printed = "".join(each.text or "" for each in _children(case, "system-out", "system-err"))
    return Problem(block, message, places, details, "", name, printed.strip().splitlines())


FORMAT = Format("JUnit XML", ("</testsuite>",), read)
