"""Seeded inputs of the sizes in the incumbent's published scenarios, each with a question."""

import json
from collections.abc import Callable, Iterator
from itertools import count
from random import Random
from typing import NamedTuple

_NOUNS = ["cache", "parser", "router", "queue", "theme", "upload", "session", "export", "billing"]
_VERBS = ["stalls", "flickers", "resets", "drifts", "lags", "repeats", "wraps", "reloads"]
_FILLER = ["the", "a", "when", "after", "while", "with", "slowly", "again", "often", "large", "new"]


class Scenario(NamedTuple):
    name: str
    text: str
    question: str
    script: str  # Python that an agent might write over FILE_CONTENT
    answer: list[str]  # all must be in the reply


def scenarios(seed: int) -> list[Scenario]:
    return [make(Random(seed)) for make in (_snapshot, _issues, _access_log, _csv, _lookup)]


def _words(random: Random, many: int) -> str:
    return " ".join(random.choices(_NOUNS + _VERBS + _FILLER, k=many))


def _fill(size: int, record: Callable[[int], str]) -> list[str]:
    """Records that come to just over `size` bytes."""

    def records(room: int) -> Iterator[str]:
        for number in count(1):
            yield (made := record(number))
            if (room := room - len(made)) <= 0:
                return

    return list(records(size))


def _snapshot(random: Random) -> Scenario:
    def story(number: int, title: str = "", points: int = 0) -> str:
        return (
            f"  - row [ref=e{4 * number}]:\n"
            f'    - link "{title or _words(random, 7)}" [ref=e{4 * number + 1}] [cursor=pointer]:\n'
            f"      - /url: /story/{random.randrange(10**6)}\n"
            f"    - text: {points or random.randrange(900)} points by user{random.randrange(999)}\n"
        )

    stories = _fill(56_000, story)
    at, points = random.randrange(len(stories)), random.randrange(1000, 2000)
    stories[at] = story(at + 1, "Lighthouse keepers and their logbooks", points)
    return Scenario(
        "page snapshot",
        '- heading "Front page" [level=1]\n- table:\n' + "".join(stories),
        "points of the story about lighthouse keepers",
        "lines = FILE_CONTENT.split('\\n')\n"
        "for at, line in enumerate(lines):\n"
        "    if 'lighthouse' in line.lower(): print(*lines[at:at + 3], sep='\\n')",
        ["Lighthouse keepers", f"{points} points"],
    )


def _issues(random: Random) -> Scenario:
    issues = [
        {
            "number": 4100 + 7 * at,
            "title": f"The {random.choice(_NOUNS)} {random.choice(_VERBS)} {_words(random, 3)}",
            "state": random.choice(["open", "open", "closed"]),
            "labels": random.sample(["bug", "ui", "triage"], 2),
            "body": _words(random, 600)[:2800],
        }
        for at in range(20)
    ]
    wanted = random.choice(issues)
    wanted |= {"title": "Reset links work twice", "labels": ["bug", "security"]}
    return Scenario(
        "20 issues",
        json.dumps(issues),
        "which issue has the security label",
        "import json\nfor issue in json.loads(FILE_CONTENT):\n"
        "    if 'security' in issue['labels']: print(issue['number'], issue['title'])",
        [str(wanted["number"]), "Reset links work twice"],
    )


def _access_log(random: Random) -> Scenario:
    def request(number: int, path: str = "", status: int = 0) -> str:
        minute, second = divmod(number, 60)
        path = path or f"/api/v1/{random.choice(_NOUNS)}/{random.randrange(9999)}"
        return (
            f"192.0.2.{random.randrange(255)} - - [02/Jan/2026:10:{minute:02}:{second:02}"
            f' +0000] "GET {path}'
            f' HTTP/1.1" {status or random.choice([200, 200, 200, 304])} {random.randrange(9999)}\n'
        )

    requests = _fill(45_000, request)
    paths = ["/api/v1/refund/71", "/api/v1/report/908"]
    for at, path in zip(random.sample(range(len(requests)), 2), paths, strict=True):
        requests[at] = request(at + 1, path, 502)
    return Scenario(
        "access log",
        "".join(requests),
        "requests with status 502",
        "for line in FILE_CONTENT.splitlines():\n"
        "    if line.split()[8].startswith('5'): print(*line.split()[5:9])",
        paths,
    )


def _csv(random: Random) -> Scenario:
    def event(number: int, milliseconds: int = 0) -> str:
        return (
            f"ev-{number:05},2026-01-{random.randint(10, 28)},user{random.randrange(999)},"
            f"{random.choice(_NOUNS)},{milliseconds or random.randrange(900)},"
            f"{_words(random, 22)}\n"
        )

    events = _fill(85_000, event)
    at, slowest = random.randrange(len(events)), random.randrange(30_000, 60_000)
    events[at] = event(at + 1, slowest)
    return Scenario(
        "analytics CSV",
        "id,day,user,action,duration_ms,note\n" + "".join(events),
        "the event with the longest duration_ms",
        "import csv\nrows = csv.DictReader(FILE_CONTENT.splitlines())\n"
        "row = max(rows, key=lambda row: int(row['duration_ms']))\n"
        "print(row['id'], row['action'], row['duration_ms'])",
        [f"ev-{at + 1:05}", str(slowest)],
    )


def _lookup(random: Random) -> Scenario:
    records = [
        {"id": at, "sku": f"SK-{random.getrandbits(40):x}", "stock": random.randrange(500)}
        | {"description": _words(random, 70)[:300]}
        for at in range(20_000)
    ]
    wanted = records[13_000]
    wanted["description"] = f"The hidden phrase is marmalade {random.randrange(10**6)}"
    return Scenario(
        "JSON look-up",
        json.dumps(records),
        "the record with the hidden phrase",
        "import json\nprint([r for r in json.loads(FILE_CONTENT) if 'hidden' in r['description']])",
        [str(wanted["sku"]), str(wanted["description"])],
    )
