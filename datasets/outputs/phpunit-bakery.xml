<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/home/dev/bakery/tests" tests="23" assertions="11" errors="11" warnings="0" failures="1" skipped="1" time="0.001848">
    <testsuite name="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" tests="23" assertions="11" errors="11" warnings="0" failures="1" skipped="1" time="0.001848">
      <testsuite name="OvenTest::testTrays" tests="20" assertions="10" errors="10" warnings="0" failures="0" skipped="0" time="0.001495">
        <testcase name="testTrays with data set #0" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.001103"/>
        <testcase name="testTrays with data set #1" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000187">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #1 (2, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #2" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000047"/>
        <testcase name="testTrays with data set #3" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000033">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #3 (4, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #4" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000009"/>
        <testcase name="testTrays with data set #5" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000012">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #5 (6, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #6" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000006"/>
        <testcase name="testTrays with data set #7" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000009">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #7 (8, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #8" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000005"/>
        <testcase name="testTrays with data set #9" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000008">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #9 (10, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #10" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000006"/>
        <testcase name="testTrays with data set #11" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000009">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #11 (12, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #12" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000008"/>
        <testcase name="testTrays with data set #13" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000010">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #13 (14, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #14" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000005"/>
        <testcase name="testTrays with data set #15" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000009">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #15 (16, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #16" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000005"/>
        <testcase name="testTrays with data set #17" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000009">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #17 (18, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
        <testcase name="testTrays with data set #18" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="1" time="0.000006"/>
        <testcase name="testTrays with data set #19" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="6" assertions="0" time="0.000008">
          <error type="DivisionByZeroError">OvenTest::testTrays with data set #19 (20, 0)
DivisionByZeroError: Division by zero

/home/dev/bakery/src/Oven.php:4
/home/dev/bakery/tests/OvenTest.php:6</error>
        </testcase>
      </testsuite>
      <testcase name="testRecipe" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="7" assertions="1" time="0.000284">
        <failure type="PHPUnit\Framework\ExpectationFailedException">OvenTest::testRecipe
Failed asserting that two arrays are equal.
--- Expected
+++ Actual
@@ @@
 Array (
     'flour' =&gt; 500
-    'salt' =&gt; 9
+    'salt' =&gt; 10
 )

/home/dev/bakery/tests/OvenTest.php:7</failure>
        <system-out>DEBUG flour = 7
</system-out>
      </testcase>
      <testcase name="testNothing" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="8" assertions="0" time="0.000015">
        <error type="PHPUnit\Framework\RiskyTestError">OvenTest::testNothing
This test did not perform any assertions

/home/dev/bakery/tests/OvenTest.php:8</error>
      </testcase>
      <testcase name="testProof" class="OvenTest" classname="OvenTest" file="/home/dev/bakery/tests/OvenTest.php" line="9" assertions="0" time="0.000053">
        <skipped/>
      </testcase>
    </testsuite>
  </testsuite>
</testsuites>
