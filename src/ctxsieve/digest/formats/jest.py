"""Jest's default and verbose reporters."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import blocks, find, headings, javascript_failure, runs, text, total

_TALLY = r"Tests: +\d.* total$"
_FILE = r" ?(?:FAIL|PASS) +(.+?)(?: \([\d.]+ m?s\))?$"
_TITLE = r"  ● (?!Console$)(.+)"
_END = r"\S| (?:FAIL|PASS|›) |  ● |  console\.\w+$"
_RESULT = r" +[✓✕○✎√×] "
_ROUTINE = rf"{_FILE}|{_RESULT}|Summary of all failing tests"
_UNLOADED = "Test suite failed to run"


def read(lines: list[str]) -> Iterator[Report]:
    for run, tally in runs(_TALLY, lines):
        # A long run ends with all its failures once more.
        again = find("Summary of all failing tests$", lines, run)
        first = range(run.start, again[0][0]) if again else run
        problems = [
            javascript_failure(block, f"{file[1]} › {title[1]}", text(lines, block[1:]))
            for part, file in blocks(_FILE, lines, first)
            for block, title in blocks(_TITLE, lines, part, _END)
        ]
        unloaded = sum(problem.test.endswith(_UNLOADED) for problem in problems)
        repeats = blocks(_TITLE, lines, range(first.stop, run.stop), _END)
        closing = find(r"Snapshots: +0 |Time: |Ran all test", lines[run.stop : run.stop + 3])
        yield Report(
            run,
            problems,
            expected=total(r"(\d+) failed", tally.string) + unloaded,
            tally=[found.string for _, found in find("Test(?:s| Suites): ", lines, run[-2:])],
            passed=total(r"(\d+) passed", tally.string),
            explained=[
                *headings(_RESULT, lines, first),
                *(at for block, _ in repeats for at in block),
                *(run.stop + at for at, _ in closing),
            ],
        )


FORMAT = Format("jest", ("Test Suites: ",), read, _ROUTINE)
