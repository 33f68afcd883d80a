"""Digests of service logs, checked against the events from which the logs were written."""

import json
import re
from collections import defaultdict
from datetime import datetime, timedelta
from random import Random

import pytest

from ctxsieve.digest.data import grouping

USERS = ["root", "admin", "oracle", "git", "deploy", "guest"]
THREADS = ["main", "pool 2 worker 7", "Lease:ann@host"]
EVENTS = [
    ("INFO", "served /items/{n} in {n}ms"),
    ("INFO", "session opened for {user} from 203.0.113.{n}"),
    ("WARN", "address change detected, retry {n} of many"),
    ("ERROR", "upstream {id} refused the connection"),
]
FORMATS = {
    "java": "2027-01-02 {clock},123 {level} [{thread}] app.Main: {message}",
    "bracketed": "[2027-01-02T{clock}-0800] {level} {message}",
    "syslog": "Jan  2 {clock} web-1 app[4242]: {level} {message}",
    "rust": "[2027-01-02T{clock}Z {level} app::main] {message}",
    "compose": "web-1  | 2027-01-02 {clock} | {level} | {message}",
    "prefixed": "api.log.1.2026-05-16_13:53:08 2027-01-02 {clock}.008 {level} {message}",
    "tabs": "2027-01-02T{clock}.000Z\t{level}\tapp/main.go:12\t{message}",
    "logfmt": 'time=2027-01-02T{clock}Z level={level} msg="{message}"',
    "json": '{{"time": "2027-01-02T{clock}Z", "level": "{level}", "msg": "{message}"}}',
}


def clock(tick):
    return f"{tick // 3600:02}:{tick // 60 % 60:02}:{tick % 60:02}"


def log(form, count, seed=0):
    """The lines, and the ticks and numbers of each event."""
    random, lines, seen = Random(seed), [], defaultdict(list)
    for tick in range(count):
        [(level, event)] = random.choices(EVENTS, (60, 25, 10, 5))
        n, id = random.randrange(1, 250), f"{random.getrandbits(40):x}7"
        message = event.format(n=n, id=id, user=random.choice(USERS))
        thread = random.choice(THREADS)
        lines.append(FORMATS[form].format(clock=clock(tick), **locals()))
        seen[event].append((tick, n))
    return lines, seen


@pytest.mark.parametrize("count", [400, 5000])
@pytest.mark.parametrize("form", FORMATS)
def test_each_kind_has_its_exact_count_span_and_range(digest_of, form, count):
    lines, seen = log(form, count, seed=count)
    reply = digest_of("\n".join(lines))
    for event, occurrences in seen.items():
        ticks, numbers = zip(*occurrences, strict=True)
        span = f"{clock(ticks[0])} to {clock(ticks[-1])}"
        place = f" from line {ticks[0] + 1}" * (event in (EVENTS[2][1], EVENTS[3][1]))
        template = reply.partition(f"\n{len(ticks):,}×{place} [{span}] ")[2].split("\n")[0]
        assert event.split()[0] in template
        if "retry" in event:
            assert f"retry <{min(numbers)} to {max(numbers)}" in template
    assert f"ERROR ×{len(seen[EVENTS[3][1]])}, WARN ×{len(seen[EVENTS[2][1]])}," in reply


@pytest.mark.parametrize("options", [{}, {"budget": 600}, {"essentials": True}, {"failed": True}])
def test_the_gravest_line_always_shows_whole(digest_of, options):
    lines, _ = log("bracketed", 700)
    lines[350] = "[2027-01-02T00:05:50-0800] FATAL ledger 7 is out of balance by 12.50"
    assert f"\n351: {lines[350]}\n" in digest_of("\n".join(lines), **options) + "\n"


def test_a_rare_event_and_an_outlier_show_whole(digest_of):
    lines, _ = log("java", 900)
    lines[300] = "2027-01-02 00:05:00,123 INFO [main] app.Main: config reloaded by ann"
    lines[600] = "2027-01-02 00:10:00,123 INFO [main] app.Main: served /items/7 in 48000ms"
    reply = digest_of("\n".join(lines))
    assert f"301: {lines[300]}" in reply
    assert f"601: {lines[600]}" in reply


def test_an_exception_is_counted_and_shows_its_own_frame(digest_of):
    lines, _ = log("java", 900)
    for at in (800, 500, 200):
        lines[at:at] = [
            "Traceback (most recent call last):",
            '  File "/app/cart.py", line 19, in add',
            "    prices[sku]",
            '  File "/env/site-packages/cache.py", line 3, in get',
            "    raise KeyError(key)",
            "KeyError: 'sku'",
        ]
    reply = digest_of("\n".join(lines))
    assert "3× in lines 206-818: KeyError: 'sku'" in reply
    assert '202: File "/app/cart.py", line 19, in add' in reply


def test_server_errors_in_an_access_log_are_a_kind_of_their_own(digest_of):
    lines = [
        f'192.0.2.{n % 200} - - [02/Jan/2027:{clock(n)} +0000] "GET /a/{n} HTTP/1.1" '
        f"{502 if 600 <= n < 640 else 200} {n}"
        for n in range(900)
    ]
    reply = digest_of("\n".join(lines))
    assert re.search(r"40× from line 601 \[00:10:00 to 00:10:39\] .* 502 <600 to 639", reply)


def test_levels_and_times_may_be_numbers(digest_of):
    records = [{"level": 30, "time": 1798848000000 + n * 1000, "msg": "tick"} for n in range(400)]
    for record in records[60:70]:
        record["level"] = 50
    reply = digest_of("\n".join(json.dumps(x, separators=(",", ":")) for x in records))
    assert reply.split("\n")[3].startswith("10× from line 61 [00:01:00Z to 00:01:09Z]")


def test_a_span_is_true_of_a_log_that_is_out_of_order(digest_of):
    lines = [f"2027-01-02 {clock((n + 200) % 400)} INFO served item {n}" for n in range(400)]
    assert "400× [00:00:00 to 00:06:39]" in digest_of("\n".join(lines))


def test_many_kinds_of_failure_do_not_hide_the_one_success(digest_of):
    words = ["key", "host", "port", "token", "cipher"]
    events = [f"{a} check failed{' again' * n} for it" for a in words[:3] for n in range(9)]
    lines = [f"Jan  2 {clock(n)} box sshd[{n}]: {events[n % 27]}" for n in range(900)]
    lines[450] = "Jan  2 00:07:30 box sshd[7]: Accepted password for ann"
    assert "Accepted password for ann" in digest_of("\n".join(lines), budget=3000)


def test_what_is_not_shown_is_counted(digest_of):
    random = Random(0)
    words = [a + b for a in "ghijklmnop" for b in "qrstuvwxyz"]
    lines = [f"2027-01-02 {clock(n)} INFO {' '.join(random.sample(words, 5))}" for n in range(500)]
    reply = digest_of("\n".join(lines))
    shown = len(re.findall(r"(?m)^\d+: ", reply))
    assert f"[not shown: {500 - shown} lines of {500 - shown} kinds (INFO ×{500 - shown})]" in reply


def test_past_the_limit_of_kinds_counts_are_lower_bounds_and_grave_lines_still_show(
    digest_of, monkeypatch
):
    monkeypatch.setattr(grouping, "_MAX_CACHED_BYTES", 500)
    lines, _ = log("java", 900)
    lines.insert(800, "2027-01-02 00:13:20,123 FATAL [main] app.Main: disk is full")
    reply = digest_of("\n".join(lines))
    assert "\nat least " in reply
    assert re.search(r"not shown: [\d,]+ lines of many kinds", reply)
    assert "disk is full" in reply


def test_a_stray_status_does_not_stretch_the_span_of_an_outage(digest_of):
    def line(n):
        status = 500 if n == 20 else 502 if 300 <= n < 330 else 200
        return (
            f'10.0.0.{n % 9} - - [04/Mar/2026:10:{n // 60:02}:{n % 60:02} +0000] "GET /" {status} 9'
        )

    assert "30× from line 301 [10:05:00 to 10:05:29]" in digest_of("\n".join(map(line, range(600))))


def test_a_name_without_a_digit_stays_in_its_kind(digest_of):
    lines = [f"2026-03-04 10:00:{n % 60:02} upgrade lib{n}:amd64 1.{n} 2.{n}" for n in range(200)]
    lines[50] = "2026-03-04 10:00:50 upgrade tzdata:all 1.0 2.0"
    assert "\n200× " in digest_of("\n".join(lines))


@pytest.mark.parametrize(
    "form", ["[%d/%b/%Y:%H:%M:%S +0000]", "%b %e %H:%M:%S", "%d-%b-%Y %I:%M:%S %p"]
)
def test_a_span_is_true_of_shuffled_days(digest_of, form):
    times = [datetime(2027, 1, 28, 9, 30) + timedelta(minutes=47 * n) for n in range(400)]
    ends = times[0], times[-1]
    Random(0).shuffle(times)
    reply = digest_of("".join(f"{x.strftime(form)} INFO served {x.minute}\n" for x in times))
    early, late = (re.search(r"\d\d:\d\d:\d\d(?!:)", x.strftime(form))[0] for x in ends)
    assert re.search(rf"400× \[(28.Jan|Jan 28) {early}.* to (10.Feb|Feb 10) {late}", reply)


def test_a_line_without_a_time_borrows_none_from_another_service(digest_of):
    lines = [
        f"db-1   | 2027-01-02 {clock(n)} LOG: wrote {n} pages\nweb-1  | INFO: served cart {n}"
        for n in range(200)
    ]
    assert "\n200× INFO web-1 served cart <0 to 199>" in digest_of("\n".join(lines))


@pytest.mark.parametrize("indent", ["", "\t"])
def test_a_root_cause_shows_with_its_own_frame(digest_of, indent):
    lines, _ = log("java", 900)
    trace = [
        "java.lang.IllegalStateException: no context",
        *["\tat org.springframework.Boot.run(Boot.java:1)"] * 30,
        "Caused by: java.net.BindException: Address already in use",
        "\tat java.base/sun.nio.ch.Net.bind(Net.java:5)",
        "\tat shop.Server.open(Server.java:41)",
    ]
    for at in (700, 300):
        lines[at:at] = [f"2027-01-02 {clock(at)},000 ERROR [main] app.Main: no start"]
        lines[at + 1 : at + 1] = [indent + line for line in trace]
    reply = digest_of("\n".join(lines))
    assert re.search(
        r"2× in lines 333-.* Address already in use\n  e.g. 335: .*Server.java:41", reply
    )


def test_a_log_that_is_mostly_traces_is_a_log(digest_of):
    frames = "".join(f"#{n} /app/vendor/kit/Pipe.php({n}): next()\n" for n in range(190))
    records = (f"[2027-01-02 {clock(n)}] local.ERROR: no cart\n{frames}" for n in range(9))
    assert "9× from line 1 [00:00:00 to 00:00:08] ERROR no cart" in digest_of("".join(records))


def test_the_message_of_a_wide_record_comes_first(digest_of):
    fields = {f"label{n}": "the-same-in-every-record" for n in range(15)}
    records = (
        fields | {"level": "info", "msg": f"sent {n} mails", "time": f"2027-01-02T{clock(n)}Z"}
        for n in range(100)
    )
    reply = digest_of("\n".join(map(json.dumps, records)))
    assert '100× [00:00:00 to 00:01:39] info "sent <0 to 99> mails"' in reply


def test_a_log_of_many_kinds_still_shows_how_it_ends(digest_of):
    random, words = Random(0), [a + b for a in "ghijklmnop" for b in "qrstuvwxyz"]
    lines = [f"2027-01-02 {clock(n)} WARN {' '.join(random.sample(words, 5))}" for n in range(500)]
    assert digest_of("\n".join(lines)).endswith(f"499: {lines[-2]}\n500: {lines[-1]}")


def test_many_messages_that_start_alike_are_counted_as_one(digest_of):
    lines, _ = log("java", 3000)
    opening = "2027-01-02 01:00:00,000 ERROR [main] app.Main: could not run the query"
    lines[1000:1000] = [f"{opening} select{' more' * n}" for n in range(40)]
    assert re.search(r"\n40× .* could not run the query", digest_of("\n".join(lines)))


@pytest.mark.parametrize("seed", range(8))
def test_a_count_is_that_of_all_the_lines_that_its_text_fits(digest_of, seed):
    random, words = Random(seed), ["load", "store", "sync"]
    endings = ["", " twice", " in a hurry", " from the queue of last night" * 4]
    endings += [f" for{' a very' * n} long time" for n in range(9)]
    events = [f"{a} the {b} list{end}" for a in words for b in "xyz" for end in endings]
    messages = random.choices([*events, *(f"{event} now" for event in events)], k=1500)
    reply = digest_of("".join(f"2027-01-02 {clock(n)} INFO {x}\n" for n, x in enumerate(messages)))
    rows = re.findall(r"(?m)^(at least )?(\d+)× (?:\[.*\] )?(?:INFO )?([a-z …]+)$", reply)
    assert rows
    for at_least, count, text in rows:
        pattern = re.sub(" ?… ?", ".+", text)
        fitting = sum(bool(re.fullmatch(pattern, message)) for message in messages)
        assert int(count) <= fitting if at_least else int(count) == fitting


def test_a_chained_exception_is_counted_once(digest_of):
    lines, _ = log("java", 900)
    start = ["Traceback (most recent call last):", '  File "/app/cart.py", line 19, in add']
    chain = [*start, "db2.NoColumn: no sku", "", "The above exception was the direct cause of:", ""]
    for at in range(800, 0, -100):
        lines[at:at] = [*chain, *start, "orm.QueryError: no sku"]
    assert re.search(r"\n8× .* orm.QueryError: no sku", digest_of("\n".join(lines)))


def test_the_slowest_line_shows_whatever_its_kind(digest_of):
    lines, _ = log("java", 3000)
    lines[1500] = "2027-01-02 00:25:00,123 INFO [main] app.Main: warmed up in 260.5 ms"
    assert f"[the longest such time] 1501: {lines[1500]}" in digest_of("\n".join(lines))


def test_errors_among_requests_are_counted_and_come_first(digest_of):
    def record(n):
        query = "&".join(f"key{k}={n}" for k in range(n % 30))
        request = {
            "level": "http",
            "message": f'"GET /a?{query} HTTP/1.1" {500 if n % 2 else 200} 9',
        }
        return {"level": "error", "message": f"no cow {n} here"} if n % 300 == 7 else request

    reply = digest_of("\n".join(json.dumps(record(n)) for n in range(1500)))
    assert "error ×5, http ×1,495, HTTP 500 ×745" in reply
    assert re.search(r"\[the last error\] 1208: .*no cow 1207", reply)
    assert "\n750× " in reply


def test_a_message_under_a_banner_shows(digest_of):
    lines, _ = log("java", 900)
    cause = "Parameter 0 of the constructor needs a bean that was not found"
    lines[400:400] = ["2027-01-02 00:06:40,000 ERROR [main] app.Main :", "****", "", cause]
    assert f"\n  404: {cause}" in digest_of("\n".join(lines))


@pytest.mark.parametrize("aside", ["", "    but the last step failed"])
def test_a_log_is_called_free_of_failures_only_if_it_is(digest_of, aside):
    lines = [f"2027-01-02 {clock(n)} INFO served {n}" for n in range(400)]
    lines.insert(200, aside)
    assert ('no "error" or "fail"' in digest_of("\n".join(lines))) == (not aside)


def test_figures_before_a_closing_level_are_no_header(digest_of):
    lines = [f"2027-01-02 {clock(n)} job {n} ended with ERROR" for n in range(400)]
    assert "job <0 to 399> ended" in digest_of("\n".join(lines))


@pytest.mark.parametrize("time", ["4.5s", "2m3s", "7 s"])
def test_the_slowest_line_may_be_in_another_unit(digest_of, time):
    lines = [f"2027-01-02 10:00:00 INFO job {n} took {n % 900}ms" for n in range(3000)]
    lines[70] = f"2027-01-02 10:00:00 INFO job 70 took {time}"
    lines[80] = "2027-01-02 10:00:00 INFO the lease lasts 900s"
    assert f"[the longest such time] 71: {lines[70]}" in digest_of("\n".join(lines))


def test_levels_in_another_script_are_counted(digest_of):
    lines = [f"2027-01-02 10:00:00 정보 주문 {n} 처리" for n in range(3000)]
    lines[70] = "2027-01-02 10:00:00 심각 디스크가 가득 찼습니다"
    reply = digest_of("\n".join(lines))
    assert "심각 ×1, 정보 ×2,999" in reply and "디스크가" in reply
