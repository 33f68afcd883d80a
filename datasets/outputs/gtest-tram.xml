<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="14" failures="9" disabled="0" errors="0" time="0" timestamp="2027-01-02T19:24:27.100" name="AllTests">
  <testsuite name="Depot" tests="3" failures="1" disabled="0" skipped="1" errors="0" time="0" timestamp="2027-01-02T19:24:27.100">
    <testcase name="Counts" file="g.cpp" line="8" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Depot">
      <failure message="g.cpp:8&#x0A;Expected equality of these values:&#x0A;  stop_at(0)&#x0A;    Which is: 4&#x0A;  5" type=""><![CDATA[g.cpp:8
Expected equality of these values:
  stop_at(0)
    Which is: 4
  5]]></failure>
      <failure message="g.cpp:8&#x0A;Value of: stop_at(1) &lt; 3&#x0A;  Actual: false&#x0A;Expected: true" type=""><![CDATA[g.cpp:8
Value of: stop_at(1) < 3
  Actual: false
Expected: true]]></failure>
    </testcase>
    <testcase name="Opens" file="g.cpp" line="9" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Depot" />
    <testcase name="Skips" file="g.cpp" line="10" status="run" result="skipped" time="0" timestamp="2027-01-02T19:24:27.100" classname="Depot">
      <skipped message="g.cpp:10&#x0A;"><![CDATA[g.cpp:10
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="Yard" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T19:24:27.100">
    <testcase name="Crashes" file="g.cpp" line="11" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Yard" />
  </testsuite>
  <testsuite name="Line/Route" tests="10" failures="8" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T19:24:27.100">
    <testcase name="HasStop/0" value_param="0" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route" />
    <testcase name="HasStop/1" value_param="1" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route" />
    <testcase name="HasStop/2" value_param="2" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 2) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 2) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/3" value_param="3" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 3) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 3) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/4" value_param="4" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 4) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 4) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/5" value_param="5" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 5) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 5) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/6" value_param="6" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 6) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 6) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/7" value_param="7" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 7) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 7) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/8" value_param="8" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 8) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 8) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="HasStop/9" value_param="9" file="g.cpp" line="6" status="run" result="completed" time="0" timestamp="2027-01-02T19:24:27.100" classname="Line/Route">
      <failure message="unknown file&#x0A;C++ exception with description &quot;vector::_M_range_check: __n (which is 9) &gt;= this-&gt;size() (which is 2)&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "vector::_M_range_check: __n (which is 9) >= this->size() (which is 2)" thrown in the test body.]]></failure>
    </testcase>
  </testsuite>
</testsuites>
