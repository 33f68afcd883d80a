"""Digests of tables, checked against counts made from the rows before they were written."""

import csv
import io
import re
from collections import Counter
from random import Random

import pytest

from ctxsieve.digest.data import sample, table

HEADER = ["id", "city", "amount", "state"]


def orders(seed=0, count=400):
    random = Random(seed)
    cities = ["Oslo", "New York", "São Paulo", "Washington, D.C."]
    states = ["paid"] * 3 + ["sent"]
    return [
        [f"A{n}", random.choice(cities), f"{random.uniform(5, 4e4):.2f}", random.choice(states)]
        for n in range(count)
    ]


def saved(rows, delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return file.getvalue()


def aligned(rows):
    widths = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    return "".join("".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)


def ruled(rows, frame=""):
    lines = [f"{frame} {' | '.join(row)} {frame}" for row in rows]
    return "\n".join([lines[0], frame + "---|---|---|---" + frame, *lines[1:]])


def field(reply, name):
    return re.search(rf"(?m)^{re.escape(name)}: (.*)", reply)[1]


def summary(reply, names=HEADER):
    return [re.search(r"[\d,]+ rows and \d+ columns", reply)[0], *(field(reply, x) for x in names)]


@pytest.mark.parametrize("seed", range(24))
def test_counts_and_ranges_are_exact(digest_of, seed):
    random = Random(seed)
    rows = orders(seed, random.choice([40, 300, 9000]))
    for row in random.sample(rows, random.randrange(4)):
        row[3] = random.choice(["lost", "failed"])
    write = [saved, lambda x: saved(x, ";"), lambda x: saved(x, "\t"), aligned, ruled][seed % 5]
    reply = digest_of(write([HEADER, *rows]))
    assert f"table of {len(rows):,} rows" in reply
    amounts = sorted((row[2] for row in rows), key=float)
    assert field(reply, "amount") == f"{amounts[0]} to {amounts[-1]}"
    for at in (1, 3):
        for value, count in Counter(row[at] for row in rows).items():
            assert value + f" ×{count:,}" * (count > 1) in field(reply, HEADER[at])
    assert all(re.search(rf"\b{x[0]}\b.*{x[3]}", reply) for x in rows if x[3] in ("lost", "failed"))


def total_of(rows):
    return f"{sum(float(row[2]) for row in rows):.2f}"


@pytest.mark.parametrize(
    "write",
    [
        lambda rows: "Orders of the year, all\n\n" + saved([HEADER, *rows]),
        lambda rows: saved([["Orders", "", "", ""], [""] * 4, HEADER, *rows]),
        lambda rows: saved([["Order", "", "Payment", ""], HEADER, *rows]),
        lambda rows: saved([HEADER, ["", "", "EUR", ""], *rows]),
        lambda rows: saved([HEADER, *rows, ["Total", "", total_of(rows), ""]]),
        lambda rows: saved([HEADER, ["TOTAL", "", total_of(rows), ""], *rows]),
        lambda rows: saved([HEADER, *rows, ["Alles", "", total_of(rows), ""]]),
        lambda rows: saved(
            [HEADER, *rows, ["", "", total_of(rows), ""], ["Source: us", "", "", ""]]
        ),
        lambda rows: saved([HEADER, *rows[:99], ["Subtotal", "", "1999999", ""], *rows[99:]]),
        lambda rows: saved([HEADER, *rows[:99], [], [""] * 4, HEADER, *rows[99:]]),
        lambda rows: saved([[*row, ""] for row in [HEADER, *rows]], ";"),
        lambda rows: "sep=;\n" + saved([HEADER, *rows], ";"),
        lambda rows: ruled([HEADER, *rows], "|"),
        lambda rows: ruled([HEADER, *rows]) + "\n(400 rows)\n",
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_summary(digest_of, write):
    rows = orders()
    assert summary(digest_of(write(rows))) == summary(digest_of(saved([HEADER, *rows])))


def test_a_table_without_a_header_counts_its_first_row(digest_of):
    rows = orders()
    names = [f"column {n}" for n in range(1, 5)]
    assert summary(digest_of(saved(rows)), names) == summary(digest_of(saved([HEADER, *rows])))


def test_years_can_be_names(digest_of):
    rows = [[f"land {n}", str(n), str(2 * n)] for n in range(300)]
    reply = digest_of(saved([["country", "2022", "2023"], *rows]))
    assert field(reply, "2023").startswith("0 to 598")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["978.10", "35,029.44", "12.00"], "12.00 to 35,029.44"),
        (["978,10", "35.029,44", "12,00"], "12,00 to 35.029,44"),
        (["978", "35 029", "12"], "12 to 35 029"),
        (["$978", "$1,235,029", "($12)"], "($12) to $1,235,029"),
        (["978", "35,029", "12"], "303 distinct"),
        (["978", "35.029", "12"], "303 distinct"),
        (["978", "35.029", "0.125"], "0.125 to 978"),
        (["978ms", "1.5s", "12ms"], "12ms to 1.5s"),
        (["978Mi", "2Gi", "12Mi"], "12Mi to 2Gi"),
        (["978 kg", "2 lb", "12 kg"], "12 kg to 978 kg; also 2 lb"),
        (["9.5", "1e3", "-2.5E-1"], "-2.5E-1 to 1e3"),
    ],
)
def test_a_range_is_true_or_absent(digest_of, values, expected):
    unit = re.sub(r"[\d.,]+", "{}", values[0])
    values = [*values, *(unit.format(n) for n in range(100, 400))]
    reply = digest_of(saved([["name", "size"], *(["x", value] for value in values)], ";"))
    assert field(reply, "size").startswith(expected)


def test_unreadable_rows_are_counted_and_shown(digest_of):
    lines = saved([HEADER, *orders()]).splitlines()
    lines[200] += ",one,too many"
    lines[300] = 'A9,"Oslo" east,1,paid'
    reply = digest_of("\n".join(lines))
    assert "398 rows" in reply
    assert f"[not counted as rows: 2 lines]\n201: {lines[200]}\n301: {lines[300]}" in reply


@pytest.mark.parametrize("share", [0.03, 0.8])
def test_a_row_that_leaves_off_its_last_cell_is_counted(digest_of, share):
    rows = [row[: 3 if n % 100 < share * 100 else 4] for n, row in enumerate(orders())]
    reply = digest_of(saved([HEADER, *rows], "\t"))
    assert "400 rows" in reply
    assert f'"" ×{round(400 * share)}' in field(reply, "state")


def test_a_cell_may_hold_line_breaks(digest_of):
    rows = [[*row, "one\ntwo, three"] for row in orders()]
    rows[100][3] = "lost"
    reply = digest_of(saved([[*HEADER, "note"], *rows]))
    assert "400 rows" in reply
    assert "\n202: A100," in reply


def test_cells_with_spaces_stay_in_their_columns(digest_of):
    pods = [[f"web-{n}", "1/1", "Running", "0", "3d", "<none>"] for n in range(150)]
    for pod in pods[90:100]:
        pod[1:4] = "0/1", "CrashLoopBackOff", "7 (3m ago)"
    names = ["NAME", "READY", "STATUS", "RESTARTS", "AGE", "NOMINATED NODE"]
    reply = digest_of(aligned([names, *pods]))
    assert field(reply, "STATUS") == "Running ×140, CrashLoopBackOff ×10"
    assert field(reply, "NOMINATED NODE") == "<none> ×150"
    assert all(f"web-{n} " in reply for n in range(90, 100))


def test_a_row_that_is_pushed_out_of_line_is_counted(digest_of):
    rows = [f"root {n:5} {n * 7:6} {n:5} worker --id {n}" for n in range(1, 300)]
    rows[150] = "root   151 98765432 7654321 java -Xmx8g"
    reply = digest_of("\n".join(["USER   PID    VSZ   RSS COMMAND", *rows]))
    assert "299 rows" in reply
    assert field(reply, "RSS").startswith("1 to 7654321")


def test_file_names_may_hold_spaces(digest_of):
    names = [f"scan{n}.pdf" if n % 9 else f"my scan {n}.pdf" for n in range(300)]
    rows = [f"-rw-r--r-- 1 ann staff {len(x) * n:6} Jan  2 10:15 {x}" for n, x in enumerate(names)]
    reply = digest_of("\n".join(["total 48", *rows]))
    assert "300 rows" in reply
    assert field(reply, "size").startswith(f"0 to {len(names[297]) * 297}")


def test_a_benchmark_shows_its_range_and_its_slowest(digest_of):
    rows = [
        f"BenchmarkStep{n}-2 \t    3000\t    {50 + n * 7 % 300}.5 ns/op\t 16 B/op"
        for n in range(300)
    ]
    rows[170] = "BenchmarkSort-2 \t    3000\t    9120 ns/op\t 16 B/op"
    reply = digest_of("\n".join(["goos: linux", *rows, "PASS", "ok  \texample.com/shop\t1.381s"]))
    assert "50.5 ns/op to 9120 ns/op" in reply
    assert "BenchmarkSort" in reply


def test_dates_that_can_be_read_two_ways_have_no_range(digest_of):
    rows = [["x", f"{a}/{b}/2026"] for a in range(1, 13) for b in range(1, 13) if 3 < a + b < 22]
    assert " to " not in field(digest_of(saved([["name", "day"], *rows])), "day")


def test_a_bullet_shifts_no_cell_and_a_legend_is_no_row(digest_of):
    units = [[f"  unit{n}.service", "loaded", "active", f"The {n}th unit"] for n in range(200)]
    for unit in units[50:55]:
        unit[:3] = "●" + unit[0][1:], "not-found", "inactive"
    legend = "\nLOAD   = Whether the definition of the unit was read.\n\n200 units are listed.\n"
    reply = digest_of(aligned([["  UNIT", "LOAD", "ACTIVE", "DESCRIPTION"], *units]) + legend)
    assert "200 rows" in reply
    assert field(reply, "ACTIVE") == "active ×195, inactive ×5"


@pytest.mark.parametrize("header", [[HEADER], []])
def test_a_first_row_with_a_word_for_its_number_is_no_header(digest_of, header):
    rows = orders()
    rows[0][2] = "unknown"
    assert "table of 400 rows" in digest_of(saved([*header, *rows]))


def test_bars_inside_a_cell_of_a_psql_table_divide_nothing(digest_of):
    rows = [
        f" {4000 + n} | 00:00:{n % 60:02} | SELECT {'a || b' if n % 2 else 1}" for n in range(300)
    ]
    reply = digest_of("\n".join(["  pid | age      | query", "------+----------+------", *rows]))
    assert "table of 300 rows and 3 columns" in reply


def test_a_far_outlier_does_not_hide_the_next_one(digest_of):
    changes = {90: 2400, 192: 61}
    rows = [f"case{n},{changes.get(n, n % 5 + n / 1000)}" for n in range(1500)]
    assert "case192,61" in digest_of("\n".join(["name,change", *rows]))


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("{size:7} src/part{n}.py", "amount"),
        ("src/part{n}.py:{size}", "count"),
        (" src/part{n}.py | {size:5} ++-", "lines"),
    ],
)
def test_a_listing_without_a_header_shows_its_largest(digest_of, row, name):
    sizes = [9000 if n == 333 else n * 37 % 101 for n in range(700)]
    reply = digest_of("".join(row.format(n=n, size=x) + "\n" for n, x in enumerate(sizes)))
    assert field(reply, name).startswith("0 to 9000")
    assert re.search(r"\n334: .*part333", reply)


def test_blame_counts_authors_and_is_no_log(digest_of):
    row = "{:08x} ({:9} 2026-03-{:02} 10:00:00 +0100 {:3}) raise Error()\n"
    rows = (row.format(n % 7, "Ann Lee" if n % 4 else "Bo", n % 9 + 1, n) for n in range(400))
    assert field(digest_of("".join(rows)), "author") == "Ann Lee ×300, Bo ×100"


def test_a_coverage_report_shows_its_lowest(digest_of):
    rows = [
        [f"part{n}.py", "50", f"{100 - n % 12 if n % 50 else 30 + n // 50}%"] for n in range(400)
    ]
    reply = digest_of(aligned([["Name", "Stmts", "Cover"], *rows]))
    assert re.search(r"\[the lowest Cover\]\n2: part0.py.*\n52: part50.py", reply)


def test_a_survey_has_long_names_and_a_second_header(digest_of):
    questions = [f"{n}: {'How often would you say that you do this' * 2}" for n in range(8)]
    rows = [[str(n), *["Yes" if n % 3 else "No"] * 8] for n in range(300)]
    reply = digest_of(saved([["id", *questions], ["", *["Response"] * 8], *rows]))
    assert "table of 300 rows and 9 columns" in reply


@pytest.mark.parametrize(
    ("write", "gap"),
    [(saved, "\n"), (aligned, "\n"), (lambda x: ruled(x, "|"), "\n\n# Sheet B\n\n")],
)
def test_a_second_table_of_the_same_width_is_not_counted_in(digest_of, write, gap):
    others = [["part", "town", "kilos", "fate"], *(["x", "y", "99999", "z"] for _ in range(30))]
    reply = digest_of(write([HEADER, *orders()]) + gap + write(others))
    assert summary(reply) == summary(digest_of(saved([HEADER, *orders()])))
    assert re.search(r"up to line 40\d; not read: lines 40\d-", reply)


def sales(region):
    return [f"{region},shop {n},{100 + n * 37 % 800}" for n in range(400)]


def summed(label, rows):
    return f"{label},,{sum(int(row.rpartition(',')[2]) for row in rows)}"


EAST, WEST = sales("East"), sales("West")


@pytest.mark.parametrize(
    "rows",
    [
        [*EAST, summed("East Total", EAST), *WEST, summed("West Total", WEST)],
        [summed("Everywhere", EAST + WEST), *EAST, *WEST],
        [summed("East", EAST), *EAST, summed("West", WEST), *WEST, summed("All", EAST + WEST)],
        [*EAST, summed("", EAST), *WEST, summed("", WEST), summed("Grand Total", EAST + WEST)],
    ],
)
def test_totals_stay_out_of_the_figures_wherever_they_stand(digest_of, rows):
    clean, reply = (digest_of("\n".join(["Region,Shop,Sum", *x])) for x in (EAST + WEST, rows))
    assert "table of 800 rows" in reply and field(reply, "Sum") == field(clean, "Sum")


def test_a_company_called_total_is_a_row(digest_of):
    rows = [f"{'Total' if n == 16 else f'firm {n}'},{n * 37 % 800}" for n in range(900)]
    assert "table of 900 rows" in digest_of("\n".join(["name,sales", *rows]))


def test_a_rare_negative_shows(digest_of):
    rows = [f"item {n},{-15 if n == 77 else n * 37 % 800}" for n in range(900)]
    assert "[the lowest stock]\n79: item 77,-15" in digest_of("\n".join(["name,stock", *rows]))


def test_uptimes_are_durations(digest_of):
    ages = ["45s", "3d", *(f"{n}m" for n in range(2, 59)), *(f"{n}h" for n in range(2, 47))]
    rows = [[f"web-{n}", age] for n, age in enumerate(ages)]
    assert field(digest_of(aligned([["NAME", "AGE"], *rows])), "AGE") == "45s to 3d"


def test_a_listing_of_a_bucket_is_a_table_and_no_log(digest_of):
    rows = (f"2026-03-01 10:{n % 60:02}:00 {n * 37 % 800:10} logs/day {n}.gz" for n in range(300))
    assert field(digest_of("\n".join(rows)), "size") == "0 to 797"


def test_a_table_past_the_limit_says_where_its_figures_end(digest_of, monkeypatch):
    monkeypatch.setattr(table, "decoded", lambda lines: sample.decoded(lines, 5000))
    reply = digest_of(saved([HEADER, *orders()]))
    rows, last = re.search(
        r"of (\d+) rows and 4 columns up to line (\d+); not read", reply
    ).groups()
    assert int(rows) == int(last) - 1 < 400


def test_a_plain_table_takes_little_room(digest_of):
    assert len(digest_of(saved([HEADER, *orders(count=9000)]))) < 700


def test_containers_are_rows_although_their_ids_look_like_commits(digest_of):
    rows = [[f"{n * 7919:011x}a", "web:1", f"Up {n % 9} hours"] for n in range(200)]
    rows[120][2] = "Restarting (137)"
    reply = digest_of(aligned([["CONTAINER ID", "IMAGE", "STATUS"], *rows]))
    assert "table of 200 rows" in reply and re.search(r"\n122: .*Restarting", reply)
