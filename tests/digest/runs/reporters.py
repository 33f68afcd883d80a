"""Seeded runs in the styles of many test runners, with their causes known."""

import random
from collections import Counter
from typing import NamedTuple

WORDS = ["amber", "basalt", "cedar", "delta", "ember", "fjord", "garnet", "harbor", "kelp"]
CRASHES = [
    ("KeyError", "no rate for this zone"),
    ("TypeError", "expected a number but got text"),
    ("RangeError", "too many items in one parcel"),
]


class Case(NamedTuple):
    name: str
    line: int
    error: str = ""
    """Empty if it passes."""
    message: str = ""
    source: int = 0
    """The line of the project's code that gave way, if any did."""


def plan(seed, failures, passes=30):
    pick = random.Random(seed)
    cases = [Case(f"test_{pick.choice(WORDS)}_{n}x", 10 + 3 * n) for n in range(failures + passes)]
    for at in pick.sample(range(len(cases)), failures):
        cause = pick.randrange(len(CRASHES) + 1)
        if cause < len(CRASHES):
            cases[at] = Case(*cases[at][:2], *CRASHES[cause], source=700 + cause)
        else:
            message = f"expected {pick.randrange(90)} but got {pick.randrange(100, 190)}"
            cases[at] = Case(*cases[at][:2], "AssertionError", message)
    return cases


def crashes(cases):
    return Counter(case.source for case in cases if case.source)


def _split(cases):
    return [c for c in cases if c.error], [c for c in cases if not c.error]


def _trace(case, source, test):
    return (source.format(case.source) + "\n") * bool(case.source) + test.format(case.line) + "\n"


def _node_trace(case):
    own = _trace(
        case, "      at total (src/cart.js:{}:9)", "      at Object.<anonymous> (test/cart.js:{}:5)"
    )
    return own + "      at run (node_modules/runner/index.js:40:2)\n"


def pytest(cases):
    bad, good = _split(cases)
    yield "===== test session starts =====\n"
    for c in cases:
        yield f"tests/test_cart.py::{c.name} {'FAILED' if c.error else 'PASSED'}  [ 10%]\n"
    yield "===== FAILURES =====\n"
    for c in bad:
        yield f"_____ {c.name} _____\n\n    def {c.name}():\n"
        yield '        """Error: a docstring is no message.\n\n        1) nor a title\n'
        yield '        OK: 3 passed\n        """\n        ok = True\n>       check()\n'
        if c.source:
            yield f"\ntests/test_cart.py:{c.line}: \n_ _ _ _ _\n\n    def total():\n"
            yield '>       raise ValueError("nor is source")\n'
        place = f"shop/cart.py:{c.source}" if c.source else f"tests/test_cart.py:{c.line}"
        yield f"E       {c.error}: {c.message}\n\n{place}: {c.error}\n"
    yield "===== short test summary info =====\n"
    yield from (
        f"FAILED tests/test_cart.py::{c.name} - {c.error}: {c.message[:5]}...\n" for c in bad
    )
    yield f"===== {f'{len(bad)} failed, ' * bool(bad)}{len(good)} passed in 0.31s =====\n"


def unittest(cases):
    bad, _ = _split(cases)
    for c in bad:
        yield f"======\n{'ERROR' if c.source else 'FAIL'}: {c.name} (cart.Cart.{c.name})\n------\n"
        yield "Traceback (most recent call last):\n"
        yield f'  File "tests/cart.py", line {c.line}, in {c.name}\n    check()\n'
        yield f'  File "shop/cart.py", line {c.source}, in total\n    add()\n' * bool(c.source)
        yield f"{c.error}: {c.message}\n\n"
    errors = crashes(cases).total()
    yield f"------\nRan {len(cases)} tests in 0.1s\n\n"
    yield f"FAILED (failures={len(bad) - errors}, errors={errors})\n" if bad else "OK\n"


def mocha(cases):
    bad, good = _split(cases)
    yield "  error handling\n"
    yield from (
        f"    {bad.index(c) + 1}) {c.name}\n" if c.error else f"    ✔ {c.name}\n" for c in cases
    )
    yield f"\n  {len(good)} passing (2s)\n" + f"  {len(bad)} failing\n\n" * bool(bad)
    for at, c in enumerate(bad, 1):
        yield f"  {at}) cart\n       {c.name}:\n     {c.error}: {c.message}\n{_node_trace(c)}\n"


def jest(cases):
    bad, good = _split(cases)
    reports = [
        f"  ● cart › {c.name}\n\n    {c.error}: {c.message}\n\n{_node_trace(c)}\n" for c in bad
    ]
    yield f"{'FAIL' if bad else 'PASS'} test/cart.js\n"
    yield from (f"  {'✕' if c.error else '✓'} {c.name} (2 ms)\n" for c in cases)
    yield from (
        "\n",
        *reports,
        "Summary of all failing tests\nFAIL test/cart.js\n" * bool(bad),
        *reports,
    )
    yield f"Test Suites: {len(bad[:1])} failed, 1 total\n"
    yield f"Tests:       {len(bad)} failed, {len(good)} passed, {len(cases)} total\n"


def reports_first(cases):
    bad, good = _split(cases)
    for c in cases:
        yield f"{c.error}: {c.message}\n{_node_trace(c)}" * bool(c.error)
        yield f"({'fail' if c.error else 'pass'}) cart > {c.name} [0.10ms]\n"
    yield f"\n {len(good)} pass\n {len(bad)} fail\n"


def tap(cases):
    bad, good = _split(cases)
    for at, c in enumerate(cases, 1):
        yield f"# Subtest: {c.name}\n{'not ' * bool(c.error)}ok {at} - {c.name}\n"
        if c.error:
            yield f"  ---\n  duration_ms: 1.2\n  location: 'test/cart.js:{c.line}:1'\n"
            yield f"  error: '{c.message}'\n  stack: |-\n{_node_trace(c)}  ...\n"
    yield f"1..{len(cases)}\n# tests {len(cases)}\n# pass {len(good)}\n# fail {len(bad)}\n"


def cargo(cases):
    bad, good = _split(cases)
    yield from (f"test {c.name} ... {'FAILED' if c.error else 'ok'}\n" for c in cases)
    for c in bad:
        place = f"src/cart.rs:{c.source}" if c.source else f"tests/cart.rs:{c.line}"
        yield f"\n---- {c.name} stdout ----\n"
        yield f"thread '{c.name}' panicked at {place}:5:\n{c.message}\n"
    yield from ("\nfailures:\n" * bool(bad), *(f"    {c.name}\n" for c in bad))
    yield f"\ntest result: {'FAILED' if bad else 'ok'}. "
    yield f"{len(good)} passed; {len(bad)} failed; 0 ignored\n"


def go(cases):
    bad, _ = _split(cases)
    yield "=== RUN   TestCart\n"
    for c in cases:
        place = f"cart.go:{c.source}" if c.source else f"cart_test.go:{c.line}"
        yield f"=== RUN   TestCart/{c.name}\n" + f"    {place}: {c.message}\n" * bool(c.error)
    yield f"--- {'FAIL' if bad else 'PASS'}: TestCart (0.00s)\n"
    yield from (
        f"    --- {'FAIL' if c.error else 'PASS'}: TestCart/{c.name} (0.00s)\n" for c in cases
    )
    yield "FAIL\nFAIL\tshop/cart\t0.01s\n" if bad else "PASS\nok  \tshop/cart\t0.01s\n"


def _java_trace(case):
    own = _trace(
        case, "\tat shop.Cart.total(Cart.java:{})", "\tat shop.CartTest.run(CartTest.java:{})"
    )
    return f"\tat java.base/java.util.Objects.check(Objects.java:209)\n{own}"


def maven(cases):
    bad, _ = _split(cases)
    errors = crashes(cases).total()
    tally = f"Tests run: {len(cases)}, Failures: {len(bad) - errors}, Errors: {errors}, Skipped: 0"
    yield "[INFO] Running shop.CartTest\n"
    yield f"[ERROR] {tally}, Time elapsed: 0.1 s -- in shop.CartTest\n"
    for c in bad:
        yield f"[ERROR] shop.CartTest.{c.name} -- Time elapsed: 0.01 s "
        yield f"<<< {'ERROR' if c.source else 'FAILURE'}!\n"
        yield f"java.lang.{c.error}: {c.message}\n{_java_trace(c)}\n"
    yield "[INFO] Results:\n[INFO] \n" + "[ERROR] Errors: \n" * bool(bad)
    yield from (f"[ERROR]   CartTest.{c.name}:{c.line} » {c.message}\n" for c in bad)
    yield f"[INFO] \n[ERROR] {tally}\n[INFO] BUILD {'FAILURE' if bad else 'SUCCESS'}\n"


def gradle(cases):
    bad, _ = _split(cases)
    for c in bad:
        yield f"CartTest > {c.name}() FAILED\n"
        yield f"    java.lang.{c.error}: {c.message}\n{_java_trace(c)}\n"
    yield f"{len(cases)} tests completed, {len(bad)} failed\n\n> Task :test FAILED\n\n" * bool(bad)
    yield (
        "FAILURE: Build failed with an exception.\n\nBUILD FAILED in 3s\n"
        if bad
        else "BUILD SUCCESSFUL in 3s\n"
    )


def dotnet(cases):
    bad, good = _split(cases)
    yield from (f"[xUnit.net 00:00:00.41]     Shop.CartTests.{c.name} [FAIL]\n" for c in bad)
    for c in bad:
        yield f"  Failed Shop.CartTests.{c.name} [< 1 ms]\n  Error Message:\n"
        yield f"   System.{c.error} : {c.message}\n  Stack Trace:\n"
        yield _trace(
            c,
            "     at Shop.Cart.Total() in /shop/Cart.cs:line {}",
            "   at Shop.CartTests.Run() in /shop/CartTests.cs:line {}",
        )
    yield f"\n{'Failed' if bad else 'Passed'}!  - Failed: {len(bad):5}, Passed: {len(good):5}, "
    yield f"Skipped:     0, Total: {len(cases):5}, Duration: 40 ms - Shop.Tests.dll (net8.0)\n"


def unknown(cases):
    """A style that no code of ours knows."""
    bad, good = _split(cases)
    for c in bad:
        yield f"@> {c.name}\n   {c.message}\n{_node_trace(c)}\n"
    yield f"{len(good)} passed / {len(bad)} failed\n"


def in_ci(cases):
    """With a time before each line."""
    lines = "".join(jest(cases)).splitlines(keepends=True)
    yield from (f"2027-01-02T10:15:{n % 60:02}.1234567Z {line}" for n, line in enumerate(lines))


STYLES = [
    pytest,
    unittest,
    mocha,
    jest,
    reports_first,
    tap,
    cargo,
    go,
    maven,
    gradle,
    dotnet,
    unknown,
    in_ci,
]


def printed(style, cases):
    return "".join(style(cases)).encode()
