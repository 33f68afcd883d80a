import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.documents.html import to_markdown

URL = "https://docs.test/guide/start"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<header><h1>Retries</h1><nav>Home</nav></header><footer>Legal</footer>", "# Retries"),
        ("<title>A &amp; B</title><p>one\n  two</p>", "# A & B\n\none two"),
        ("<title>Same</title><h1>Same<a href='#top'>¶</a></h1>", "# Same"),
        ("<p>max_retry_count * 2 &lt;b&gt;</p>", "max_retry_count * 2 <b>"),
        ("<pre>if a:\n    <span>b_c</span>()</pre>", "```\nif a:\n    b_c()\n```"),
        ("<pre><code class='language-go'><div>a</div><div> b</div></code>", "```go\na\n b\n```"),
        ("<a href='../api#x'>API</a>", "[API](https://docs.test/api#x)"),
        ("<base href='/v2/'><img alt=Map src=m.png>", "![Map](https://docs.test/v2/m.png)"),
        ("<img alt=Logo src='data:image/png;base64,AAAA'><a href='data:,x'>!</a>", "Logo!"),
        ("<script>x()</script><style>a{}</style><svg><text>t</text></svg><!-- c -->kept", "kept"),
        ("<table><tr><th>k<th>v<tr><td>a<td><div>1</div>", "| k | v |\n| --- | --- |\n| a | 1 |"),
        ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
        ("<div>a</div><div>b</div>", "a\nb"),
        ("<?xml version='1.0' encoding='euc-kr'?><meta charset=euc-kr><p>한글", "한글"),
        ("<body><p>in</p></body></html><p>after</p>", "in\n\nafter"),
        ("", ""),
    ],
)
def test_conversion(html, markdown):
    assert to_markdown(html, URL) == markdown + "\n"


def test_unclosed_items():
    items = [f"item {number}" for number in range(1, 601)]
    html = "".join(f"<li>{item}" for item in items)
    assert to_markdown(f"<ul>{html}", URL).splitlines() == [f"- {item}" for item in items]
    numbered = list(filter(None, to_markdown(f"<ol>{html}", URL).splitlines()))
    assert numbered == [f"{number}. {item}" for number, item in enumerate(items, 1)]


@pytest.mark.parametrize("opening", ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<b>"])
def test_any_depth_converts(opening):
    assert "bottom" in to_markdown(opening * 20_000 + "bottom", URL)


def test_a_huge_table_keeps_every_row():
    rows = "".join(f"<tr><td>r{number}<td>{number}" for number in range(6000))
    lines = to_markdown(f"<table>{rows}</table><h2>After</h2>", URL).splitlines()
    assert {f"| r{number} | {number} |" for number in range(6000)} | {"## After"} <= set(lines)


TAGS = ["div", "p", "pre", "ol", "li", "table", "tr", "td", "a", "code", "h2", "br", "span"]


@given(st.lists(st.tuples(st.sampled_from(["<{}>", "</{}>"]), st.sampled_from(TAGS))))
def test_no_text_is_lost_in_tag_soup(tags):
    html = "".join(f"{form.format(tag)}w{number}w" for number, (form, tag) in enumerate(tags))
    markdown = to_markdown(html, URL)
    assert all(f"w{number}w" in markdown for number in range(len(tags)))
