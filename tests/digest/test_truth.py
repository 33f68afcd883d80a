"""Whatever is done to an output, the checker can confirm all that its digest says."""

import random

import pytest
from digest.captured import EXIT_CODES, NAMES, digest_of, output_of, text_of
from digest.checker import check

from ctxsieve.digest import Output

PREFIXES = ("@shop/api:test: ", "worker-1  | ", "#7 0.512 ", "2027-01-02T10:00:00.1234567Z ")


def spliced(rng, lines):
    other = text_of(rng.choice(NAMES)).decode().split("\n")
    at, start = rng.randrange(len(lines)), rng.randrange(len(other))
    return lines[:at] + other[start : start + rng.choice([3, 40, 400])] + lines[at:]


def prefixed(rng, lines):
    prefix = rng.choice(PREFIXES)
    return [prefix + line for line in lines]


def truncated(rng, lines):
    first, last = sorted(rng.sample(range(1, len(lines) + 2), 2))
    return rng.choice([lines[:last], lines[first - 1 :], lines[:first] + lines[last:]])


@pytest.mark.parametrize("name", NAMES)
def test_a_captured_output(name):
    if output_of(name)._data:
        pytest.skip("data has tests of its own")
    check(text_of(name).decode(), digest_of(name))


@pytest.mark.parametrize("change", [spliced, prefixed, truncated])
@pytest.mark.parametrize("name", [name for name in NAMES if EXIT_CODES[name]])
def test_a_changed_output(name, change):
    rng = random.Random(name)
    text = "\n".join(change(rng, text_of(name).decode().splitlines())) + "\n"
    output, budget = Output(text.encode(), failed=True), rng.choice([1500, 4000, 12_000])
    digest = output.digest(budget=budget).text
    assert len(digest.encode()) <= budget
    if not output._data:
        check(text, digest)


@pytest.mark.parametrize(
    ("name", "true", "false"),
    [
        ("pytest-many-clinic.log", "[50 failures", "[51 failures"),
        ("pytest-many-clinic.log", "KeyError: 'follow_up'", "KeyError: 'checkup'"),
        ("psql-migration-ferries.log", "(×", "(×9"),
        ("psql-migration-ferries.log", "contains null", "contains no null"),
    ],
)
def test_the_checker_notices_a_lie(name, true, false):
    with pytest.raises(AssertionError):
        check(text_of(name).decode(), digest_of(name).replace(true, false))
