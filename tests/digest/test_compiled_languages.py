"""The formats of Go, Rust, Java, Ruby, PHP, .NET, C++, TAP and JUnit XML, on real captures."""

from pathlib import Path

import pytest

from ctxsieve.digest import Output
from ctxsieve.text import plain

OUTPUTS = Path(__file__).parents[2] / "datasets/outputs"

# The size of each cause, as planted, and the message and place of the largest.
CAUSES = {
    "go-packages-ferry.log": ([15, 15, 1, 1, 1], "Fare(24) = 74, want 72", "fare_test.go:14"),
    "go-json-ferry.log": ([15, 1, 1, 1, 1, 1], "Fare(24) = 74, want 72", "fare_test.go:14"),
    "go-many-quota.log": ([45, 20, 1], "invalid syntax", "limits_test.go:12"),
    "go-timeout-ferry.log": ([1], "test timed out after 1s", "slow_test.go:8"),
    "cargo-targets-kiln.log": ([10, 1, 1, 1, 1, 1, 1], "index out of bounds", "src/lib.rs:11:10"),
    "clippy-kiln.log": ([6, 6, 6, 1], "unneeded `return`", "src/lib.rs:6:5"),
    "junit-many-rentals.log": ([20, 9, 6], "NullPointerException", "Fleet.java:9"),
    "maven-modules-library.log": ([4, 4, 1, 1, 1, 1], "IndexOutOfBounds", "ShelfTest.java:6"),
    "maven-compile-library.log": ([1, 1], "cannot find symbol", "Shelf.java:[4,39]"),
    "gradle-library.log": ([4, 4, 1, 1, 1, 1], "IndexOutOfBounds", "Shelf.java:4"),
    "rspec-apiary.log": ([10, 1, 1], "undefined method `*'", "lib/hive.rb:6"),
    "minitest-many-ballots.log": ([21, 16, 10], "comparison of Integer", "lib/tally.rb:7"),
    "phpunit-many-coupons.log": ([140, 12, 6], "str_pad()", "src/Coupon.php:8"),
    "phpunit-recipes.log": ([1, 1], "Division by zero", "NutritionTest.php:41"),
    "dotnet-test-toll.log": ([8, 1], "KeyNotFoundException", "Gate.cs:line 4"),
    "dotnet-build-toll.log": ([8, 8, 8, 1], "does not exist", "Gate.cs(2,65)"),
    "gtest-many-sonar.log": ([55, 15], "Expected equality", "ping_test.cpp:6"),
    "catch2-tram.log": ([6, 1], "vector::_M_range_check", "c.cpp:7"),
    "ctest-tram.log": ([6, 1, 1, 1, 1], "vector::_M_range_check", "c.cpp:7"),
    "tap-post.log": ([20, 1], "got: '43'", "t/rates.t line 2"),
    "bats-many-rotate.log": ([22, 15], "status 127", "lib/rotate.sh, line 7"),
    "node-tap-geotiles.log": ([1, 1], "Invalid array length", "cache.test.js:16:5"),
    "phpunit-bakery.xml": ([10, 1, 1], "Division by zero", "src/Oven.php:4"),
}


def captured(name):
    return plain.from_string((OUTPUTS / name).read_text(encoding="utf-8"), output=True).decode()


def causes(text):
    return Output(text.encode(), failed=True).causes()


def failed_tests(text):
    return [test for cause in causes(text) for test in cause.tests]


@pytest.mark.parametrize("name", CAUSES)
def test_the_planted_causes_are_found(name):
    sizes, message, place = CAUSES[name]
    found = sorted(causes(captured(name)), key=lambda cause: -len(cause.problems))
    assert [len(cause.problems) for cause in found] == sizes
    assert message in found[0].message
    assert found[0].places[0].text.endswith(place)


@pytest.mark.parametrize(
    ("name", "tally", "false_tally"),
    [
        ("cargo-many-chess.log", "56 failed", "57 failed"),
        ("clippy-kiln.log", "due to 19", "due to 20"),
        ("junit-many-rentals.log", "Failures: 35", "Failures: 36"),
        ("maven-modules-library.log", "Errors: 5", "Errors: 6"),
        ("gradle-library.log", "6 failed", "7 failed"),
        ("rspec-apiary.log", "12 failures", "13 failures"),
        ("minitest-many-ballots.log", "37 errors", "38 errors"),
        ("phpunit-many-coupons.log", "Failures: 12", "Failures: 13"),
        ("dotnet-test-toll.log", "Failed:     9", "Failed:    10"),
        ("gtest-many-sonar.log", "PASSED  ] 27", "PASSED  ] 26"),
        ("catch2-tram.log", "7 failed", "6 failed"),
        ("tap-post.log", "1..42", "1..43"),
        ("gtest-tram.xml", 'failures="1"', 'failures="5"'),
    ],
)
def test_a_run_that_disagrees_with_its_tally_is_not_interpreted(name, tally, false_tally):
    text = captured(name)
    assert causes(text)
    assert not causes(text.replace(tally, false_tally))


def test_go_tests_of_one_name_in_two_packages_are_two():
    names = failed_tests(captured("go-packages-ferry.log"))
    assert {f"example.com/ferry/{x} › TestTimetable" for x in ("north", "south")} <= set(names)
    assert "example.com/ferry/north › TestFare" not in names


def test_a_go_panic_is_said_to_cut_the_run_short(digest_of):
    reply = digest_of(captured("go-packages-ferry.log"), failed=True)
    assert "a panic cut the package's run short" in reply
    assert "tickets.go:5" in reply and "TestSeat/standing" in reply


def test_a_panic_that_a_go_test_only_prints_cuts_nothing_short(digest_of):
    text = (
        "panic: as expected\n--- FAIL: TestA (0.00s)\n    a_test.go:3: no\nFAIL\nFAIL\tshop\t1s\n"
    )
    assert failed_tests(text) == ["shop › TestA"]
    assert "cut" not in digest_of(text, failed=True)


def test_a_test_that_maven_tries_again_counts_once():
    report = (
        "[ERROR] a.BTest.c -- Time elapsed: 0 s <<< ERROR!\n"
        "java.lang.ArithmeticException: / by zero\n\tat a.B.f(B.java:4)\n\n"
    )
    summary = "[ERROR] Errors: \n[ERROR] a.BTest.c\n[ERROR]   Run 1: x\n[ERROR]   Run 2: x\n"
    tally = "[ERROR] Tests run: 3, Failures: 0, Errors: 1, Skipped: 0\n"
    assert failed_tests(2 * report + summary + tally) == ["a.BTest.c"]


def test_junit_xml_that_defines_entities_is_not_read():
    text = captured("gtest-tram.xml")
    assert not causes(text.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>', 1))


def test_a_go_test_that_exits_is_said_to_end_the_run(digest_of):
    text = "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\nno config\nFAIL\tshop\t1s\n"
    reply = digest_of(text, failed=True)
    assert "ended during TestB" in reply and "no config" in reply


def test_a_go_test_that_logs_after_its_error_keeps_the_error_as_its_message():
    logs = "    a_test.go:3: got 4, want 5\n    a_test.go:9: cleaning up\n"
    [cause] = causes(f"--- FAIL: TestA (0.00s)\n{logs}FAIL\nFAIL\tshop\t1s\n")
    assert (cause.message, cause.places[0].line) == ("got 4, want 5", 3)
