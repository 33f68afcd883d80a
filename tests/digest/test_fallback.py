"""Outputs that no format knows: logs, and the runs of unknown tools."""

import random
import re

import pytest
from digest.checker import check

from ctxsieve.digest import Output
from ctxsieve.digest.severity import CALM, ERROR, FATAL, WARNING, severity


def digest(lines, *, failed=False, **options):
    text = "\n".join(lines) + "\n"
    reply = Output(text.encode(), failed=failed).digest(**options).text
    check(text, reply)
    return reply


def log(messages):
    clock = (f"{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}" for n in range(len(messages)))
    return [f"2027-01-02 {time} {message}" for time, message in zip(clock, messages, strict=True)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Tests: 0 failed, 12 passed", CALM),
        ("web01 : ok=17 unreachable=0 failed=0", CALM),
        ("gcc -Werror -c lib/error.c", CALM),
        ("  ✓ throws an error", CALM),
        ("12:00:01 INFO retry failed", WARNING),
        ("Gathers data to give useful error messages", WARNING),
        ("web03 : ok=7 unreachable=0 failed=1", ERROR),
        ("KeyError: 'zone'", ERROR),
        ('{"level":"error","msg":"no route"}', ERROR),
        ("panic: nil map", FATAL),
    ],
)
def test_severity(line, expected):
    assert severity(line) == expected


def test_messages_that_differ_in_a_value_are_one_line():
    zones = ["north", "south", "east", "west"] * 12
    reply = digest([f"error: no rate for zone {zone} today" for zone in zones], failed=True)
    assert "1 (×48): error: no rate for zone ‹north|south|east|west› today" in reply


def test_hexadecimal_digits_do_not_split_a_fold():
    rng = random.Random(1)
    reply = digest([f"Invalid write at {rng.getrandbits(40):#x}" for _ in range(53)], failed=True)
    assert "(×53)" in reply


def test_a_log_shows_the_rare_calm_line_before_the_errors():
    rng = random.Random(2)
    messages = [
        f"INFO served /item/{rng.randrange(999)} in {rng.randrange(9, 60)} ms" for _ in range(9000)
    ]
    messages[4000] = "INFO pool size set to 2 by the operator"
    messages[4100:5000:9] = [f"ERROR no free connection after {n} ms" for n in range(100)]
    rows = digest(log(messages), budget=12_000).split("\n")
    assert [row.split(":")[0] for row in rows[1:4]] == ["1 (×8,899)", "4001", "4101 (×100)"]
    assert "in ‹9 to 59› ms" in rows[1]
    assert len(rows) <= 6


def test_a_log_shows_the_rare_line_before_a_flood_that_has_no_words_of_alarm():
    rng = random.Random(3)
    words = ["amber", "basalt", "cedar", "delta", "ember", "fjord", "grove", "heath"]
    startup = [" ".join(rng.choices(words, k=n % 40 + 3)) for n in range(200)]
    messages = [*startup, *(f"served /item/{n}" for n in range(6000)), "quota lowered by cron"]
    messages += (f"turned away /item/{n} with 503" for n in range(900))
    assert "quota lowered by cron" in digest(log(messages), budget=3000)


def test_a_rare_value_and_an_outlier_get_their_lines():
    messages = [f"GET /a status {200} took {10 + n % 7} ms" for n in range(900)]
    messages[300], messages[600] = "GET /a status 503 took 12 ms", "GET /a status 200 took 9000 ms"
    messages[400] = messages[300]
    reply = digest(log(messages))
    assert "‹200 ×898|503 ×2›" in reply
    assert "\n401: " in reply
    assert "\n301: " in reply
    assert "\n601: " in reply


def test_what_does_not_fit_is_counted_with_its_alarms():
    rng = random.Random(3)
    words = [
        " ".join("".join(rng.choices("ghijklmnop", k=7)) for _ in range(6)) for _ in range(200)
    ]
    reply = digest([f"error: {each}" for each in words], failed=True, budget=1000)
    assert re.search(
        r"\[not shown: (\d+) lines, \1 with error words \(the first is line 1\)", reply
    )


def test_an_unknown_runner_is_only_quoted():
    lines = [f"case {n} ... {'BROKEN, failed' if n % 9 == 0 else 'fine'}" for n in range(400)]
    ours = re.findall(r"(?m)^\[.*\]$", digest(lines, failed=True))
    assert not re.search("test|failure|cause|fixed", " ".join(ours))


def test_a_ci_log_gives_the_step_that_failed():
    steps = [
        "$ setup",
        "curl: error 404, trying a mirror",
        *(f"unpacking part {n}" for n in range(300)),
    ]
    steps += ["$ check", "links are stale", "see docs/a.md", 'The command "check" exited with 1.']
    steps += [f"saving cache {n}" for n in range(300)]
    reply = digest([f"2027-01-02T10:00:00.1234567Z {line}" for line in steps], failed=True)
    assert "303: $ check\n304: links are stale\n305: see docs/a.md\n306: The command" in reply


def test_a_first_and_a_last_value_are_not_written_as_a_range():
    reply = digest(sorted(f"copying page{n}.md to the site" for n in range(120)), failed=True)
    assert "‹first page0.md, last page99.md›" in reply


def test_a_rare_finding_keeps_the_place_below_it():
    lines = []
    for n in range(40):
        title = "the cipher is too weak" if n == 17 else "a magic number is used"
        lines += [f"Note: {title}", "  Rank: 1", "  Kind: 2", "  See: 3", f"  In: m{n}.py:4", ""]
    assert "\n107:   In: m17.py:4" in digest(lines, failed=True)


def test_a_trace_keeps_the_frames_of_the_project_and_not_those_of_libraries():
    lines = []
    for n in range(30):
        lines += [*log([f"INFO served {n}"] * 9), "Traceback (most recent call last):"]
        lines += [f'  File "/v/site-packages/web/app.py", line {n}, in call', "    go(request)"]
        lines += [f'  File "/shop/views.py", line {5 if n != 20 else 9}, in call']
        lines += ["    wait()", "OSError: busy"] if n != 20 else ["    row[0]", "IndexError: 0"]
    reply = digest(lines)
    assert '"/shop/views.py", line 9, in call\n' in reply
    assert "site-packages" not in reply
    assert "go(request)" not in reply


def test_the_last_of_many_like_errors_is_quoted():
    lines = [x for n in range(30) for x in (f"open /lib/{n}.so: no such file", *["tick 1"] * 9)]
    reply = digest([*lines, "open etc/shop.toml: no such file", *["tick 2"] * 50], failed=True)
    assert "\n301: open etc/shop.toml" in reply


def test_the_passing_cases_around_a_failure_are_not_quoted():
    lines = [x for n in range(60) for x in (f"case {n}  # a.spec:{n}", f"  sum is {n}", "")]
    lines.insert(92, "    Error: the sum was 31")
    quoted = re.findall(r"(?m)^\d+: case (\d+)", digest([*lines, "", "1 failed"], failed=True))
    assert quoted == ["30"]


def test_an_intent_never_displaces_the_gravest_line():
    messages = [f"INFO served {n}" for n in range(700)]
    messages[90] = "FATAL out of inodes"
    assert "out of inodes" in digest(log(messages), essentials=True)


def test_an_indented_error_is_quoted_under_its_own_heading():
    lines = []
    for n in range(10):
        lines += [f"part{n}.yml", *(f"  {row}:5 warning too long" for row in range(40))]
        lines += [f"  41:1 error bad {'key' if n == 2 else 'list item'}"] if n in (2, 7) else []
    rows = digest(lines, failed=True).partition("bad list item")[0]
    assert re.findall(r"(?m)^\d+: (part\d)", rows)[-1] == "part7"


def test_lines_of_a_tree_fold_only_at_one_depth():
    tops, inner = [f"├── top@{n}.0" for n in range(12)], [f"  ├── sub@{n}.0" for n in range(90)]
    assert "1 (×12): ├── " in digest([*tops, *inner])


def test_a_pattern_names_the_value_that_dominates():
    hosts = [f"10.0.0.{n}" if n % 3 == 0 else "10.9.9.9" for n in range(300)]
    assert "‹10.9.9.9 ×200 …›" in digest(log([f"login refused from {x}" for x in hosts]))


def test_a_line_of_a_logs_routine_is_never_quoted_without_its_count():
    rng = random.Random(4)
    kinds = ["".join(rng.choices("ghijklmnop", k=9)) + " of the" * n for n in range(1, 16)]
    messages = [f"INFO {kind} code {7 if n == 33 else 1}" for n in range(60) for kind in kinds]
    reply = digest(log(messages), budget=1200)
    quoted = re.findall(r"(?m)^\d+: .* INFO (\w+)", reply)
    assert quoted and all(re.search(rf"\(×60\): .* {kind} ", reply) for kind in quoted)


def test_a_crashed_run_is_no_list_of_matches():
    lines = [f"test_a.py::test_sum[{n}] PASSED" for n in range(200)]
    lines += ["Fatal Python error: Segmentation fault", *(f"  frame {n}" for n in range(9))]
    assert "Segmentation fault" in digest(lines)


def test_a_transcript_that_opens_in_capitals_is_no_table():
    assert "(×400): INSERT 0 1" in digest(["CREATE TABLE", *["INSERT 0 1"] * 400, "COMMIT"])
