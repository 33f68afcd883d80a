import json
import threading

import pytest
from documents.samples import paragraph, pdf, word

KOREAN = "똠방각하 인증이 실패했습니다"


@pytest.fixture
def server(start_server):
    return start_server("--retrieval", "bm25")


@pytest.fixture
def fetch(server):
    return lambda url=None, **more: server.result("ctx_fetch_and_index", url=url, **more)


def test_encodings_and_formats(fetch, site):
    legacy = KOREAN.encode("cp949")
    for url in (
        site.add("/header", legacy, "text/html; charset=EUC-KR"),
        site.add("/meta", b"<meta charset=euc-kr>" + legacy),
        site.add("/undeclared", legacy, "text/plain"),
        site.add("/bom", KOREAN.encode("utf-8-sig"), "text/html; charset=iso-8859-1"),
        site.add("/unknown", KOREAN.encode(), "text/html; charset=hex"),
    ):
        assert KOREAN in fetch(url).text
    record = '{"id": 12345678901234567890, "price": 1.10}'
    assert record in fetch(site.add("/json", record.encode(), "application/json")).text


def test_a_large_page_is_previewed_and_searchable(fetch, site, server):
    page = "".join(
        f"<h2>Part {n}</h2><p>The limit of queue_{n} is {n * 7}.</p>" for n in range(400)
    )
    reply = fetch(site.add("/big", page.encode()), source="docs")
    assert len(reply.text.encode()) <= 5000
    assert f"docs::{site.url}/big" in reply.text
    assert "queue_217 is 1519" in server.call("ctx_search", queries=["queue_217"], source="docs")


def test_the_cache_and_its_overrides(fetch, site):
    url = site.add("/page", b"first")
    fetch(url)
    site.add("/page", b"second")
    assert fetch(url).text.startswith("cached")
    assert "first" in fetch(url).text
    assert len(site.requests) == 1
    for override in ({"force": "true"}, {"ttl": 0}, {"ttl": "1"}):
        assert fetch(url, **override).text.startswith("fetched")
    site.add("/page", b"<script></script>")
    assert "no text" in fetch(url, force=True).text
    assert "second" in fetch(url).text


def test_addresses_that_differ_in_a_masked_part_are_kept_apart(fetch, site):
    for token in ("a1b2c3d4e5", "f6g7h8i9j0"):
        reply = fetch(site.add(f"/?token={token}", token[:3].encode()))
        assert reply.text.splitlines()[1] == token[:3]
        assert token not in reply.text


def test_errors_show_a_bounded_body_and_store_nothing(fetch, site, server):
    body = b'{"error": "page_size is too large"}' + b" padding" * 100_000
    reply = fetch(site.add("/bad", body, "application/json", 400))
    assert reply.failed
    assert "HTTP 400" in reply.text
    assert "page_size is too large" in reply.text
    assert len(reply.text) < 1200
    assert "is binary" in fetch(site.add("/a", b"\x89PNG\r\n\x1a\n" + bytes(99), "a/b")).text
    assert "give url" in fetch().text
    assert site.url not in server.call("ctx_read")


def test_a_list_is_fetched_in_parallel_and_fails_only_as_a_whole(fetch, site):
    both_asked = threading.Barrier(2, timeout=10)

    def body(word):
        both_asked.wait()
        yield word

    urls = [site.add("/a", body(b"alpha")), site.add("/b", body(b"beta")), site.url + "/gone"]
    reply = fetch(requests=json.dumps([{"url": url} for url in urls]), concurrency=2)
    assert not reply.failed
    assert reply.text.index("alpha") < reply.text.index("beta") < reply.text.index("HTTP 404")
    assert fetch(requests=[{"url": urls[2]}]).failed


def test_documents_are_known_by_type_name_or_content(fetch, site):
    cell = {"cell_type": "raw", "metadata": {}, "source": "plum"}
    notebook = {"nbformat": 4, "metadata": {}, "cells": [cell]}
    saved_as = {"Content_Disposition": 'attachment; filename="a.docx"'}
    for url, heading in [
        (site.add("/get?id=1", pdf("plum"), "application/octet-stream"), "# Page 1"),
        (site.add("/get?id=2", word(paragraph("plum")), "application/zip", **saved_as), ""),
        (site.add("/a.ipynb?raw", json.dumps(notebook).encode(), "text/plain"), "# Cell 1"),
        (site.add("/viewer/a.pdf", b"<h1>View</h1>plum", "text/html"), "# View"),
        (site.add("/raw/a.html", b"<h1>plum</h1>", "text/plain"), "<h1>"),
    ]:
        assert heading in (text := fetch(url).text) and "plum" in text


def test_deny_rules_hold_for_redirects_and_stored_copies(fetch, site, project_dir):
    site.add("/page", b"kept")
    denied = f"http://localhost:{site.server_port}/page"
    assert "kept" in fetch(denied).text
    (project_dir / ".claude").mkdir()
    rules = {"permissions": {"deny": ["WebFetch(domain:localhost)"]}}
    (project_dir / ".claude/settings.json").write_text(json.dumps(rules))
    for url in (denied, site.add("/onward", status=302, Location=denied)):
        assert "denied by the rule WebFetch(domain:localhost)" in fetch(url).text
    assert [path for path, _ in site.requests] == ["/page", "/onward"]


def test_in_a_list_short_pages_are_whole_and_long_ones_share_a_budget(fetch, site):
    short = "".join(f"line {n} of the short page\n" for n in range(80))
    urls = [site.add(f"/{n}", short.encode() * 20, "text/plain") for n in range(7)]
    reply = fetch(requests=[*urls, site.add("/short", short.encode(), "text/plain")]).text
    assert reply.endswith(short.strip()) and len(reply) < 8000 + len(short)
