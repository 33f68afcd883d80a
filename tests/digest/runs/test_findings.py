"""What the digest of a compiler or linter says, held against an independent count."""

import random
import re
import textwrap
from collections import Counter
from itertools import groupby

import pytest

from ctxsieve.digest import Output

MESSAGE = "the name '{}' is read before anything has been stored in it, on some path"


def findings(seed, count, rules):
    pick = random.Random(seed)
    rows = [
        (f"src/m{pick.randrange(6)}.c", 1 + n, int(pick.triangular(0, rules, 0)))
        for n in range(count)
    ]
    return sorted(
        (file, line, rule, "error" if rule % 3 == 2 else "warning") for file, line, rule in rows
    )


def name(rule):
    return f"rule-{chr(97 + rule // 26)}{chr(97 + rule % 26)}"


def gcc(rows):
    for file, line, rule, level in rows:
        yield f"{file}:{line}:3: {level}: {MESSAGE.format(line)} [-W{name(rule)}]\n"
        yield f'  {line} |   fail("error: quoted");\n      |   ^~~~\n'
        yield f"{file}:1:1: note: declared here\n"


def rustc(rows):
    for file, line, rule, level in rows:
        yield f"{level}[E{rule:04}]: {MESSAGE.format(line)}\n --> {file}:{line}:3\n  |\n"
        yield f"{line} |   total()\n  |   ^^^^^\n  = note: error: not one\n\n"


def wrapped(rows):
    for file, line, rule, level in rows:
        said = f"{file}:{line}: {level}: {MESSAGE.format(line)}  [{name(rule)}]"
        yield (
            textwrap.fill(said, 50 + line % 40, break_on_hyphens=False)
            + "\n    total()\n    ^~~~~\n"
        )


def stylish(rows):
    for file, same in groupby(rows, lambda row: row[0]):
        yield f"\n{file}\n"
        yield from (
            f"  {line}:3  {level}  {MESSAGE.format(line)}  {name(rule)}\n"
            for _, line, rule, level in same
        )


def twice(rows):
    listed = [
        f"{f}({line},3): {level} CS{rule:04}: {MESSAGE.format(line)}\n"
        for f, line, rule, level in rows
    ]
    yield from (*listed, "\nBuild FAILED.\n\n", *listed)


def pointed(rows):
    for file, line, rule, level in rows:
        yield f"\nIn {file} line {line}:\ncd $dir\n"
        yield f"   ^--^ SC{rule:04} ({level}): {MESSAGE.format(line)}\n"


STYLES = {
    pointed: "SC{:04}".format,
    gcc: lambda rule: f"-W{name(rule)}",
    rustc: "E{:04}".format,
    wrapped: name,
    stylish: name,
    twice: "CS{:04}".format,
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("seed", "count", "rules"), [(1, 30, 3), (2, 400, 9), (3, 900, 45)])
def test_every_rule_and_file_has_its_exact_count(style, seed, count, rules):
    rows = findings(seed, count, rules)
    reply = Output("".join(style(rows)).encode(), failed=True).digest().text
    heads = re.findall(r"^\[(\d+) (error|warning)s? (\S+); ", reply, re.M)
    said = {rule: int(count) for count, _, rule in heads}
    for listed in re.findall(r"\[by rule: (.*)\]", reply):
        by_rule = {rule: int(n or 1) for rule, n in re.findall(r"([\w-]+)(?: ×(\d+))?", listed)}
        assert said.items() <= by_rule.items()
        said = by_rule
    assert said == Counter(STYLES[style](rule) for _, _, rule, _ in rows)
    assert all(
        f"{file} ×{count}" in reply for file, count in Counter(row[0] for row in rows).items()
    )
    assert [level for _, level, _ in heads] == sorted(level for _, level, _ in heads)
    assert "is read before anything has been stored in it, on some path" in reply


def test_one_error_among_many_warnings_comes_first_with_its_file():
    rows = [(f"src/{x}.js", n, 0, "warning") for x in "abcdefg" for n in range(1, 21)]
    rows.insert(70, ("src/d.js", 88, 1, "error"))
    reply = Output("".join(stylish(rows)).encode(), failed=True).digest(budget=600).text
    assert "src/d.js:88:3" in reply


def test_code_in_a_suggested_fix_is_no_error():
    finding = (
        "SIM105 Use suppress\n --> a.py:{}:9\nhelp: Replace\n-------\n   -   except Exception:\n\n"
    )
    text = "".join(map(finding.format, range(1, 31))) + "Found 30 errors.\n"
    assert "error message" not in Output(text.encode(), failed=True).digest().text


def test_an_error_in_a_librarys_template_is_placed_at_its_use():
    text = "src/bvh.cpp:5:12:   required from here\n/usr/include/c++/ops.h:45:23: error: no match\n"
    assert (
        "src/bvh.cpp:5:12" in Output(text.encode() * 20, failed=True).digest(essentials=True).text
    )


def test_what_a_passing_test_logs_is_no_finding():
    text = "=== RUN   TestA\n    a_test.go:23: using the stub\n--- PASS: TestA (0.00s)\n" * 9
    assert "finding" not in Output(f"{text}ok  \tshop\t0.1s\n".encode()).digest().text


def test_a_linkers_errors_are_counted_by_what_is_missing():
    rows = (
        f"{'/usr/bin/ld: ' * (n % 3 > 0)}l.c:{n}: undefined reference to `db_{n % 3 > 0}'\n"
        for n in range(90)
    )
    reply = Output("".join(rows).encode(), failed=True).digest().text
    assert re.search(r"\[60 errors[^\[]*db_True.*\[30 errors[^\[]*db_False", reply, re.S)


def test_a_message_that_says_little_is_told_apart_by_its_particulars():
    text = "".join(
        f"A.java:{n}: error: cannot find symbol\n    f();\n    ^\n"
        f"  symbol:   method {'tax' if n % 9 else 'fee'}()\n"
        for n in range(1, 91)
    )
    reply = Output(text.encode(), failed=True).digest().text
    assert re.search(r"\[80 of them[^\[]*method tax\(\)", reply)
    assert re.search(r"\[10 of them[^\[]*method fee\(\)", reply)


def test_past_what_can_be_read_counts_are_marked_and_a_late_error_still_shows():
    rows = "".join(f"a.c:{n}:1: warning: unused variable [-Wunused]\n" for n in range(15_000))
    text = rows * 2 + "b.c:7:1: error: unknown type name 'port_t'\n" + rows
    reply = Output(text.encode(), failed=True).digest().text
    assert "too much to count" in reply
    assert "port_t" in reply
    assert (
        20_000 < int(re.search(r"at least ([\d,]+) warnings", reply)[1].replace(",", "")) < 45_000
    )


def test_a_few_errors_come_with_their_code_before_any_warning(digest_of):
    warnings = "".join(f"a.c:{n}:1: warning: {'x' * 150} [-Wrule{n}]\n" for n in range(1, 60))
    reply = digest_of(f"{warnings}a.c:70:3: error: no total\n   70 | total(cart);\n", failed=True)
    assert "70 | total(cart);" in reply


def test_every_distinct_error_of_a_short_list_is_shown(digest_of):
    errors = [f"a.ts({n},1): error TS2339: Property '{'p' * n}' is missing." for n in range(1, 21)]
    reply = digest_of("\n".join([*errors, "Found 20 errors."]), failed=True)
    assert all(error in reply for error in errors)


def test_a_finding_in_a_library_does_not_take_its_neighbours_place(digest_of):
    own, library = "src/cart.py:9: KeyError: 'a'", "/usr/lib/python3.11/case.py:8: OSError: no"
    reply = digest_of("\n".join([own, library] * 100), failed=True)
    assert "src/cart.py ×100" in reply


def test_a_rerun_counts_the_message_that_it_quotes():
    messages = ["expected 1, got 2"] * 30 + [f"expected 1, got {n}" for n in range(3, 13)]
    reports = (
        f"--- FAIL: TestCart{n} (0.00s)\n    cart_test.go:9: {x}\n" for n, x in enumerate(messages)
    )
    output = Output("".join(reports).encode(), failed=True)
    reply = output.digest(previous=output.outcome_after(None)).text
    assert re.search(r"\[still 40 .*; 30 of them\] expected 1, got 2", reply)


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("src/cart.py:\n", "  {n:4}:1  {rule} Something is amiss\n"),
        ("", "::error file=src/cart.py,line={n}::src/cart.py:{n}:1: {rule} Something is amiss\n"),
    ],
)
def test_findings_are_counted_under_a_heading_and_in_annotations(digest_of, heading, row):
    rows = (row.format(n=n, rule="E501" if n % 3 else "D100") for n in range(1, 301))
    reply = digest_of(heading + "".join(rows), failed=True)
    assert "src/cart.py ×300" in reply and "200 findings E501" in reply
