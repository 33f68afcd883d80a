"""Reads a tally: a line that counts a run's results, or gives the verdict on them all."""

import re
from collections import Counter

from ctxsieve.digest.runs.patterns import any_of

_KINDS = {
    "failed": r"fail(?:ed|ing|ures?)?",
    "errors": r"errors?",
    "passed": r"pass(?:ed|ing|es)?|successes",
    "skipped": r"skip(?:ped|s)?|pending|ignored|todo|deselected|excluded|xfailed|filtered",
    "warnings": r"warnings?",
    "problems": r"problems?|offenses?|issues?",
    "ran": r"tests?(?: run)?|examples?|runs|specs?",
    "other": r"checks?|assertions?",
}
_WORD = "|".join(f"(?P<{kind}>{words})" for kind, words in _KINDS.items())
_NUMBER = r"(?P<number>\d{1,12})"
_COUNTS = (
    # Failures: 3, # fail 3. In "tests: 3 failed" the number belongs to the word after it.
    re.compile(
        rf"(?i)(?<!Failed )\b(?:{_WORD})(?:[:=] *+| ++(?=\d+$)){_NUMBER}"
        r"(?![\w.:]| [a-z]+\b(?![:=]))"
    ),
    # 3 failed, 3 previous errors
    re.compile(
        rf"(?i)(?<![\w.:#=/'\"-]){_NUMBER} (?:(?:sub)?tests? |previous )?"
        rf"(?:{_WORD})\b(?![/_-]|\.\w)"
    ),
)
_FAILED_OF = re.compile(r"(?:# failed (?=\d+ of)|\[ +FAILED +\] )(\d{1,12}) ")
_VERDICT = any_of(
    r"(?:FAIL|ok) *\t\S",  # of a Go package
    r"(?:PASS|FAIL|OK|FAILED|FAILURES!|ERRORS!)(?: \(.*\))?$",
    r"Result: (?:PASS|FAIL)|Test Run \w+\.|All (?:checks|tests) (?:passed|successful)",
    r"Tests run: \d|Files=\d+, Tests=|\d+% tests passed|\d+ FAILED TESTS?$",
    r"# failed \d+ of \d+ tests|\[ +(?:PASSED|FAILED) +\] \d+ tests?",
    r"BUILD (?:SUCCESS|FAIL)|Build (?:succeeded|FAILED)|\*\* \w+ (?:FAILED|SUCCEEDED)",
    r"> Task \S+ FAILED|Finished .* target|(?:✓ )?[Bb]uilt in \d|Success: no issues",
    r"Successfully (?:installed|built)|added \d+ packages",
    r"TOTAL +\d.*%$|All files +\|",  # of coverage
)
_BAD_VERDICT = re.compile(r"FAIL|ERRORS!|Run Failed")
_SURROUNDING = re.compile(
    r"(?i)\b(?:tests?|files?|suites?|cases|results?|found|ran|run|in|of|and|totals?|with|to|no|all"
    r"|finished|passed|failed|ok|seconds|ms|summary|out|w(?:as|ere)|completed|done|executed|checked"
    r"|source|could not compile|due|generated|aborting|emitted|error|inspected|detected|measured"
    r"|duration|time elapsed)\b|`[^`]*+`|\(\w+(?: test)?\)"
)
_NOT_A_TALLY = ("✓", "✔", "ok ", "not ok", "# Looks like")


def is_tally(text: str) -> bool:
    """Counts of results, with few other words: "retries after 3 failures" is none."""
    if _VERDICT.match(text):
        return True
    if text.startswith(_NOT_A_TALLY) or not re.search(r"\d", text):
        return False
    counts = 0
    for pattern in _COUNTS:
        text, found = pattern.subn("", text)
        counts += found
    return (
        counts > 0
        and len(re.findall(r"\b[A-Za-z]{2,}\b", _SURROUNDING.sub("", text))) < 2 * counts - 1
    )


def numbers_in(text: str) -> Counter[str]:
    """What a tally counts, by the keys of `_KINDS`."""
    if failed := _FAILED_OF.match(text):
        return Counter(failed=int(failed[1]))
    counts: Counter[str] = Counter()
    for pattern in _COUNTS:
        for found in pattern.finditer(text):
            kind = next(kind for kind in _KINDS if found[kind])
            # "9 offenses detected, 8 offenses correctable" are 9, but skips come in several sorts.
            counts[kind] = (
                int(found["number"]) + counts[kind]
                if kind == "skipped"
                else max(counts[kind], int(found["number"]))
            )
        text = pattern.sub("", text)
    return counts


def is_bad(text: str) -> bool:
    counts = numbers_in(text)
    return bool(counts["failed"] or counts["errors"] or _BAD_VERDICT.search(text))
