"""Digests of JSON and JSON Lines."""

import json
from collections import Counter
from random import Random

import pytest

FORMS = {
    "minified": lambda records: json.dumps(records, separators=(",", ":")),
    "nested": lambda records: json.dumps({"page": 1, "data": {"orders": records}}, indent=2),
    "keyed": lambda records: json.dumps({f"order-{x['id']}": x for x in records}),
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "indented lines": lambda records: "\n".join(
        " " * (x["id"] % 3) + json.dumps(x) for x in records
    ),
    "series": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    "pages": lambda records: json.dumps(records[:40]) + json.dumps(records[40:]),
    "amid text": lambda records: "> app export\n\n" + json.dumps(records) + "\ndone\n",
}


def orders(count, seed=0):
    random = Random(seed)
    records = [
        {"id": n, "state": random.choice(["paid", "sent"]), "total": random.randrange(10, 99)}
        | {"to": {"city": "Oslo"}, "tags": random.sample(['a,{"id"', "b]", "é"], n % 3)}
        for n in range(count)
    ]
    records[31]["state"] = "disputed"
    records[52]["total"] = 987654
    records[73]["note"] = "left at the door"
    del records[94]["to"]
    return records


@pytest.mark.parametrize("form", FORMS)
def test_counts_are_exact_and_odd_records_show(digest_of, form):
    records = orders(700)
    reply = digest_of(FORMS[form](records))
    states = Counter(record["state"] for record in records).most_common(2)
    assert ", ".join(f'"{state}" ×{count}' for state, count in states) + ', "disputed"' in reply
    assert f".tags[]: {sum(len(record['tags']) for record in records)} items" in reply
    assert f".total: {min(record['total'] for record in records)} to 987654" in reply
    assert ".note: in 1 of 700" in reply and ".to: in 699 of 700" in reply
    assert all(f'"id":{n},' in reply.replace(" ", "") for n in (31, 52, 73))


def test_a_failure_deep_in_a_report_keeps_what_names_it(digest_of):
    cases = [{"title": f"case {n}", "status": "passed"} for n in range(40)]
    files = [{"file": f"suite{n}.js", "cases": [*cases]} for n in range(9)]
    files[6]["cases"][33] = cases[33] | {"status": "failed", "messages": ["expected 21, got 19"]}
    reply = digest_of(json.dumps({"results": files}))
    (line, *_) = (line for line in reply.split("\n") if '"status":"failed"' in line)
    assert all(fact in line for fact in ("suite6.js", "case 33", "expected 21, got 19"))


def test_numbers_stay_as_written_and_long_text_gets_the_spare_room(digest_of):
    text = "word " * 100_000
    reply = digest_of(f'{{"id": 12345678901234567890, "price": 1.10, "text": "{text}", "n": NaN}}')
    assert all(x in reply for x in (".id: 12345678901234567890", ".price: 1.10", ".n: NaN"))
    assert "word " * 650 in reply


def test_a_few_large_records_all_show_their_names(digest_of):
    issues = [{"body": "text " * 500, "number": n, "title": f"The {n}th fault"} for n in range(20)]
    reply = digest_of(json.dumps(issues))
    assert all(f'"number":{n},"title":"The {n}th fault"' in reply for n in range(20))


def test_figures_of_json_that_is_cut_off_say_so(digest_of):
    text = json.dumps(orders(400), indent=2)
    reply = digest_of(text[: text.index('"id": 300')])
    assert "read only up to a point in line" in reply
    assert ".[]: 300 items" in reply and ".id: 0 to 299" in reply


def test_lines_that_are_no_records_come_first(digest_of):
    lines = [json.dumps(record) for record in orders(400)]
    lines[250] = lines[250][:30]
    reply = digest_of("\n".join(lines))
    assert "series of 399 values" in reply
    assert reply.split("\n")[2:4] == [
        "[not JSON: 1 line]",
        f"251: {lines[250]}",
    ]


def test_a_figure_in_quotes_among_numbers_is_named(digest_of):
    records = [json.dumps({"amount": "12.50" if n == 120 else n + 0.5}) for n in range(600)]
    assert 'also "12.50"' in digest_of("\n".join(records))


def report_in_xml(opening=""):
    cases = [f'<case name="adds {n}" time="{n}.5"/>' for n in range(500)]
    cases[321] = '<case name="refunds" time="2"><failure>expected 21</failure></case>'
    suite = f'<suite xmlns="a:b">{"".join(cases)}</suite>'
    return f'<?xml version="1.0" encoding="UTF-16"?>{opening}{suite}'


def test_xml_is_summed_up_by_its_paths(digest_of):
    reply = digest_of(report_in_xml())
    assert ".suite.case[]: 500 items" in reply
    assert '"@time": "0.5" to "499.5"' in reply
    assert '{"@name":"refunds","@time":"2","failure":"expected 21"}' in reply


@pytest.mark.parametrize(
    "text", [report_in_xml()[:-900], report_in_xml('<!DOCTYPE a [<!ENTITY b "c">]>')]
)
def test_xml_that_is_cut_off_or_declares_entities_gets_no_figures(digest_of, text):
    assert "items" not in digest_of(text)


def test_an_object_with_ids_for_keys_is_not_called_a_list(digest_of):
    reply = digest_of(FORMS["keyed"](orders(700)))
    assert ".[]: 700 members" in reply and '\n."order-0": {"id":0,' in reply


def test_a_record_that_stands_out_in_many_ways_is_shown_once(digest_of):
    records = [{"rule": "B1", "level": "low", "text": "an assertion"} for _ in range(90)]
    records[20] = {"rule": "B2", "level": "mid", "text": "a shell"}
    records[60] = {"rule": "B3", "level": "top", "text": "a weak hash"}
    reply = digest_of(json.dumps(records))
    assert reply.count("\n.[20]: ") == reply.count("\n.[60]: ") == 1
