import pytest

from ctxsieve.digest.signals import FAILURE, MENTION, Sort, read_signals


@pytest.mark.parametrize(
    "line",
    [
        "error[E0308]: mismatched types",
        "12: /src/cart_test.cc:5: error: Expected equality",
        "#8 ERROR: process did not complete",
        "error: null pointer passed as an argument",
        "java.lang.IllegalStateException: closed",
        "AssertionError: expected status to be OK",
        "FAILED test_state - expected PASSED",
        '{"level":"error","msg":"lost the lease"}',
        "  ✕ totals the basket",
    ],
)
def test_failures(line):
    assert read_signals(line.encode()).severity >= FAILURE


@pytest.mark.parametrize(
    "line",
    [
        "cc -Werror -c last_error.c",
        "Tests run: 9, Failures: 0, Errors: 0",
        "41 passed, 0 failed",
        "done errors=0 took=3",
        "    except ValueError:",
        "Unpacking libgpg-error0",
    ],
)
def test_talk_of_errors(line):
    assert read_signals(line.encode()).severity < MENTION


@pytest.mark.parametrize(
    "line",
    [
        "test_level[ERROR] PASSED [ 4%]",
        "rejects an invalid id ... ok",
        "ok 3 - throws an error",
        "  ✓ reports a failure",
        "The step exited with 0.",
    ],
)
def test_passes(line):
    assert read_signals(line.encode()).sort == Sort.PASSING


@pytest.mark.parametrize(
    ("frame", "library"),
    [
        ("  at save (/usr/src/app/orders.js:3:1)", False),
        ("  at shop.Cart.add(src/main/java/Cart.java:9)", False),
        ("internal/cart/cart.go:12:3: undefined: tax", False),
        ('  File "/v/lib/python3.12/site-packages/kit/a.py", line 3, in f', True),
        ("  at java.base/java.util.Optional.get(Optional.java:143)", True),
    ],
)
def test_whose_code_a_location_is(frame, library):
    signals = read_signals(frame.encode())
    assert (signals.place, signals.library) == (True, library)
