"""Reads a tally: a line that counts a run's results, or gives the verdict on them all."""

import re
from collections import Counter

from ctxsieve.digest.runs.patterns import DIGITS, Openings, pattern

_WORDS = {
    "failed": "fail failed failing failure failures",
    "errors": "error errors",
    "passed": "pass passed passing passes successes succeeded",
    "skipped": "skip skipped skips pending ignored todo deselected excluded xfailed filtered",
    "warnings": "warn warning warnings",
    "problems": "problem problems offense offenses issue issues",
    "ran": "test tests example examples runs spec specs",
    "other": "check checks assertion assertions cancelled",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_APART = str.maketrans(":=,;.()[]|/", " " * 11)
_COUNTS = (
    # "failures: 3", "# fail 3". In "tests: 3 failed" the number belongs to the word after it.
    pattern(
        r"(?<!failed )\b(?P<word>[a-z]++)(?: run)?(?:[:=] *+| ++(?=\d+(?:$|, | [|\]])))"
        r"(?P<number>\d{1,12})"
        r"(?![\w:]|\.\w| [a-z]++(?![:=]))"
    ),
    # "3 failed", "3 tests failed", "3 previous errors"
    pattern(
        r"(?<![\w.:#=/'\"-])(?P<number>\d{1,12}) (?:(?:sub)?tests? (?=[fps])|previous )?"
        r"(?P<word>[a-z]++)(?![\w/-]|\.\w)"
    ),
)
_FAILED_OF = Openings(("#[", r"(?:# failed (?=\d+ of)|\[ +FAILED +\] )(\d{1,12}) "))
_VERDICTS = (
    *("Result: PASS", "Result: FAIL", "All checks passed", "All tests passed", "BUILD SUCCESS"),
    *(
        "All tests successful",
        "BUILD FAIL",
        "Build succeeded",
        "Build FAILED",
        "Success: no issues",
    ),
    *("Successfully installed", "Successfully built"),
)
_VERDICT = Openings(
    ("Fo", r"(?:FAIL|ok) *\t\S"),  # of a Go package
    ("PFOE", r"(?:PASS|FAIL|OK|FAILED|FAILURES!|ERRORS!)(?: \(.*\))?$"),
    ("T", r"Test Run \w+\.|Tests run: \d"),
    ("F", r"Files=\d+, Tests=|Finished .* target"),
    (DIGITS, r"\d+% tests passed|\d+ FAILED TESTS?$"),
    ("#[", r"# failed \d+ of \d+ tests|\[ +(?:PASSED|FAILED) +\] \d+ tests?"),
    ("*>", r"\*\* \w+ (?:FAILED|SUCCEEDED)|> Task \S+ FAILED"),
    ("✓Bba", r"(?:✓ )?[Bb]uilt in \d|added \d+ packages"),
    ("!", r"!{3,}+ .+ !{3,}$"),  # why it stopped early
)
COVERAGE = Openings(("TA", r"TOTAL +\d.*%$|All files +\|"))
_BAD_VERDICTS = ("FAIL", "ERRORS!", "Run Failed")
_USUAL_WORDS = (
    "test tests file files suite suites cases result results found ran run in of and total totals "
    "with to no all finished passed failed ok seconds ms summary out was were completed done "
    "executed checked source could not compile due generated aborting emitted error errors "
    "inspected detected measured duration time elapsed successful lib bin"
)
_USUAL = frozenset(_USUAL_WORDS.split())
_OTHER_WORD = pattern(r"(?<![\w`-])[a-z]{2,}+(?![\w`])")
_PLAIN_WORD = pattern(r"(?<![\w./])(?:[a-z]{2,}|Tests)(?![\w/]|\.\w)")
_NOT_A_TALLY = ("✓", "✔", "ok ", "not ok", "# Looks like")


def is_tally(text: str) -> bool:
    """Counts of results, with few other words: "retries after 3 failures" is none."""
    if text.startswith(_VERDICTS) or _VERDICT.match(text) or COVERAGE.match(text):
        return True
    words = text.lower().translate(_APART).split()
    if _KINDS.keys().isdisjoint(words) or not any(map(str.isdigit, words)):
        return False
    if text.startswith(_NOT_A_TALLY):
        return False
    counts, rest = _counts(text)
    others = (word for word in _OTHER_WORD.findall(rest) if word not in _USUAL)
    return bool(counts) and len([*others]) < 2 * len(counts) - 1


def numbers_in(text: str) -> Counter[str]:
    """What a tally counts, by the keys of `_WORDS`."""
    if failed := _FAILED_OF.match(text):
        return Counter(failed=int(failed[1]))
    numbers: Counter[str] = Counter()
    for kind, number in _counts(text)[0]:
        # "9 offenses detected, 8 offenses correctable" are 9, but skips come in several sorts.
        numbers[kind] = numbers[kind] + number if kind == "skipped" else max(numbers[kind], number)
    return numbers


def _counts(text: str) -> tuple[list[tuple[str, int]], str]:
    """Each count of results in `text`, and the text without them."""
    counts = []

    def take(found: re.Match[str]) -> str:
        if kind := _KINDS.get(found["word"]):
            counts.append((kind, int(found["number"])))
        return "" if kind else found[0]

    text = text.lower()
    for count in _COUNTS:
        text = count.sub(take, text)
    return counts, text


def frame_of(tally: str) -> str:
    """Equal for the tallies of two packages, whether they passed or not."""
    words = [word.rstrip("s") for word in _PLAIN_WORD.findall(tally)]
    others = [word for word in words if _KINDS.get(word, "ran") == "ran" and word != "ok"]
    return " ".join(others or (word for word in words if word != "ok"))


def is_bad(text: str) -> bool:
    counts = numbers_in(text)
    verdict = "failed" not in counts and any(map(text.__contains__, _BAD_VERDICTS))  # not "FAIL: 0"
    return bool(counts["failed"] or counts["errors"] or verdict)
