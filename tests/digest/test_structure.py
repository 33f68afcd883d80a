"""Digests of records and documents."""

import json

import pytest

from ctxsieve.digest import digest


def orders(count):
    records = [
        {"id": n, "state": ["paid", "sent"][n % 2], "total": 10 + n % 90, "to": {"city": "Oslo"}}
        for n in range(count)
    ]
    records[31]["state"] = "disputed"
    records[52]["total"] = 987654
    records[73]["note"] = "left at the door"
    del records[94]["to"]
    return records


@pytest.mark.parametrize("count", [400, 20_000])
@pytest.mark.parametrize(
    "write",
    [
        lambda records: json.dumps(records, separators=(",", ":")),
        lambda records: json.dumps(
            {"page": 1, "data": {"orders": records}, "more": False}, indent=2
        ),
        lambda records: json.dumps({f"order-{record['id']}": record for record in records}),
        lambda records: "\n".join(map(json.dumps, records)),
        lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
        lambda records: "> app export\n\n" + json.dumps(records) + "\n[stderr]\ndone\n",
    ],
    ids=["minified", "nested", "keyed", "lines", "concatenated", "amid other output"],
)
def test_json_shows_counts_and_unusual_records(write, count):
    reply = digest(write(orders(count)).encode())
    assert f"paid ×{count // 2:,}, sent ×{count // 2 - 1:,}, disputed ×1" in reply
    assert all(f'"id":{n},' in reply.replace(" ", "") for n in (31, 52, 73, 94))


def test_a_failure_deep_in_a_report_keeps_what_names_it():
    files = [
        {
            "file": f"suite{n}.js",
            "cases": [{"title": f"case {k}", "status": "passed"} for k in range(40)],
        }
        for n in range(9)
    ]
    files[6]["cases"][33] |= {"status": "failed", "messages": ["expected 21, got 19"]}
    reply = digest(json.dumps({"results": files}).encode(), failed=True)
    (line, *_) = (line for line in reply.split("\n") if '"failed"' in line)
    assert all(fact in line for fact in ("suite6.js", "case 33", "expected 21, got 19"))


def test_numbers_stay_as_written():
    reply = digest(b'{"id": 12345678901234567890, "price": 1.10, "pad": "%s"}' % (b"x" * 9000))
    assert ".id: 12345678901234567890" in reply
    assert ".price: 1.10" in reply


def test_truncated_json_is_read_as_lines():
    text = json.dumps(orders(400), indent=2).encode()[:-300]
    reply = digest(text)
    assert "[JSON" not in reply
    assert "disputed" in reply


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " | ", "   "])
@pytest.mark.parametrize("title", ["", "Orders of the year, all\n"])
def test_a_table_shows_columns_and_unusual_rows(delimiter, title):
    rows = [[str(r["id"]), r["state"], str(r["total"]), "Oslo"] for r in orders(400)]
    rows[200][2] = "n/a"
    lines = [delimiter.join(row) for row in [["id", "state", "total", "city"], *rows]]
    reply = digest((title + "\n".join(lines)).encode())
    assert "400 rows" in reply
    assert "total: 10 to 987654" in reply
    assert all(lines[n + 1] in reply for n in (-1, 31, 52, 200))


def test_a_document_shows_its_outline_not_its_talk_of_errors():
    section = (
        "\n\nIntro.\n\n```sh\n\n# not a heading\n```\n\n" + "Error: it may fail. Retry.\n" * 30
    )
    titles = [f"## Part {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    text = "# Guide\n\n" + "\n".join(title + section + "The end.\n" * 9 for title in titles)
    reply = digest(text.encode(), budget=900)
    assert all(title in reply for title in titles)
    assert "not a heading" not in reply


def test_source_code_shows_its_definitions():
    names = [f"def {verb}_order(order):" for verb in ("load", "save", "ship", "drop")]
    reply = digest("".join(name + "\n" + "    step(order)\n" * 90 for name in names).encode())
    assert all(name in reply for name in names)


def test_a_patch_shows_its_files_and_changes():
    context = "".join(f" line {n}\n" for n in range(200))
    files = [f"diff --git a/{x} b/{x}\n{context}-old {x}\n+new {x}\n{context}" for x in "pqr"]
    reply = digest("".join(files).encode(), failed=False)
    assert all(f"a/{x} b/{x}" in reply and f"-old {x}\n+new {x}" in reply for x in "pqr")
