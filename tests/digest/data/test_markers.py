"""Our own words, in square brackets, take at most 15% of a digest."""

import json
import re
from random import Random

import pytest

WORDS = [a + b for a in "ghijklmnop" for b in "qrstuvwxyz"]
FOLLOW_UP = 'the rest: ctx_read or ctx_search source "execute:shell#3fa2c1"'


def log(random):
    levels = ["INFO", "INFO", "WARN", "ERROR"]
    events = [
        f"{random.choice(levels)} {' '.join(random.sample(WORDS, random.randrange(1, 4)))}"
        for _ in range(random.choice([1, 5, 30, 200]))
    ]
    step = random.choice([1, 100])
    return "".join(
        f"2027-01-{n * step // 3600 + 1:02} 10:{n // 60:02}:{n % 60:02} {random.choice(events)}\n"
        for n in range(900)
    )


def diff(random):
    def change(name):
        count = random.choice([1, 3, 40])
        hunks = (f"@@ -{9 * n + 1} +{9 * n + 1} @@\n-{name}\n+{name} {n}\n" for n in range(count))
        return f"--- a/{name}\n+++ b/{name}\n{''.join(hunks)}"

    return "".join(change(f"{n}.c") for n in range(random.choice([30, 90, 500])))


def cells(random):
    width = random.randrange(3, 30)
    return [[f"{random.paretovariate(2):.2f}" for _ in range(width)] for _ in range(900)]


def table(random):
    rows = cells(random)
    return "\n".join(map(",".join, [WORDS[: len(rows[0])], *rows]))


def records(random):
    return "\n".join(json.dumps(dict(zip(WORDS, row, strict=False))) for row in cells(random))


def report(random):
    names = WORDS[: random.choice([3, 12, 40])]
    return "".join(
        f"{name} of day = {random.randrange(99)}\n" for _ in range(400) for name in names
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("make", [log, diff, table, records, report])
def test_markers_keep_to_their_share(digest_of, make, seed):
    reply = digest_of(make(Random(seed)), status="exit 0", follow_up=FOLLOW_UP)
    markers = "".join(re.findall(r"\[.*?\]", reply))
    assert 0 < len(markers.encode()) <= 0.15 * len(reply.encode())
