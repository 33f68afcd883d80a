import pytest

from ctxsieve.digest.runs.counts import numbers_in
from ctxsieve.digest.runs.reading import Gravity, Role, read_line


@pytest.mark.parametrize(
    ("line", "role"),
    [
        ("  ✓ reports an error for 3 failed jobs", Role.PASS),
        ("tests/a.py::test_failure PASSED [ 3%]", Role.PASS),
        ("Passed in:", Role.TEXT),
        ("retries after 3 failures", Role.TEXT),
        ("2027-01-02 10:15:01 ERROR worker: 3 failed", Role.TEXT),
        ("✖ 9 problems (7 errors, 2 warnings)", Role.TALLY),
        ("not ok 3 later # TODO", Role.TEXT),
        ("web-1  | --- FAIL: TestCart (0.00s)", Role.TITLE),
        ('{"Action":"output","Output":"--- FAIL: TestCart (0.00s)\\n"}', Role.TITLE),
        ("  > 12 |   throw new Error('no')", Role.SOURCE),
        ("       (shop 0.1.0) lib/shop.ex:2: Shop.zip/1", Role.FRAME),
        ("make: *** [a.o] Error 1", Role.EXIT),
        ('The command "make" exited with 0.', Role.TEXT),
    ],
)
def test_roles(line, role):
    assert read_line(line.encode()).role is role


@pytest.mark.parametrize(
    ("line", "gravity"),
    [
        ("ld: error: no such symbol", Gravity.ERROR),
        ("Can't call method on an undefined value at t/a.t line 3.", Gravity.ERROR),
        ("warning: this error: is only quoted", Gravity.WARNING),
        ("    error handling", Gravity.TROUBLE),
        ("cc -Werror -o last_error src/error.c", Gravity.CALM),
    ],
)
def test_gravity(line, gravity):
    assert read_line(line.encode()).gravity is gravity


@pytest.mark.parametrize(
    ("line", "file", "library", "in_tests"),
    [
        ("at f (file:///app/src/a.js:2:26)", "/app/src/a.js", False, False),
        (r"at A.B() in C:\app\CartTests.cs:line 9", r"C:\app\CartTests.cs", False, True),
        ('File "/env/site-packages/x.py", line 3', "/env/site-packages/x.py", True, False),
        ("at org.junit.Assert.fail(Assert.java:89)", "Assert.java", True, False),
        ("In bin/rotate line 3:", "bin/rotate", False, False),
        ("at f (src/contest.js:1:1)", "src/contest.js", False, False),
    ],
)
def test_places(line, file, library, in_tests):
    place = read_line(line.encode()).place
    assert (place.file, place.library, place.in_tests) == (file, library, in_tests)


def test_a_host_and_port_is_no_place():
    assert read_line(b"no answer from https://db.example.com:5432").place is None


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("Tests:       45 failed, 60 passed, 105 total", {"failed": 45, "passed": 60}),
        ("Tests run: 55,  Failures: 35", {"ran": 55, "failed": 35}),
        ("FAILED (failures=5, errors=33)", {"failed": 5, "errors": 33}),
        ("# fail  79", {"failed": 79}),
        ("342 offenses detected, 338 offenses autocorrectable", {"problems": 342}),
    ],
)
def test_tallies(line, counts):
    assert numbers_in(line) == counts
