import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve import documents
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
        ("<p>a <private>b</p><p>c</private> d", "a [private] d"),
        ("", ""),
    ],
)
def test_conversion(html, markdown):
    assert to_markdown(html, URL) == markdown + "\n"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("4<sup>16</sup> and 10<sup>−9</sup> s, 2<sup>n + 1</sup>", "4^16 and 10^−9 s, 2^(n + 1)"),
        ("101<sub>2</sub>, CO<sub>2</sub>, 2<sup>2<sup>n</sup></sup>", "101_2, CO_2, 2^(2^n)"),
        ("the 2<sup>nd</sup> Acme<sup>®</sup>", "the 2nd Acme®"),
        ("in 1999<sup><a href='#f'>3</a></sup>, 40<sup>[4]</sup>", "in 1999[3], 40[4]"),
        ("add 1<sup>1</sup>&frasl;<sub>2</sub> or <sup>3</sup>/<sub>4</sub>", "add 1 1/2 or 3/4"),
        ("10<span style='vertical-align: super'>3</span>", "10^3"),
        ("<span style='display:none'>0031</span>31", "31"),
        ("log<sub>2</sub>8, x<sup>n</sup>y, H<sub>2</sub>O", "log_2 8, x^n y, H_2O"),
        ("<ol reversed><li>c<li>b<li>a</ol>", "- 3. c\n- 2. b\n- 1. a"),
        ("<ol type=a start=2><li>x<li>y</ol>", "- b. x\n- c. y"),
        ("<ol type=i start=4><li>x<ul><li>y</ul></ol>", "- iv. x\n  - y"),
        ("<math><mi>a</mi><mo>&lt;</mo><mi>b</mi></math>", "a<b"),
        ("<dl><dt>k<dd>1<dd>2</dl>", "k\n:   1\n:   2"),
        ("<table><tr><td>1<br>2</table>", "| 1; 2 |\n| --- |"),
        ("<strike>$90</strike> $55", "~~$90~~ $55"),
        ("<b style='text-decoration: line-through'>$90</b> $55", "**~~$90~~** $55"),
        ("<table><tr><td class='old line-through'>9</table>", "| ~~9~~ |\n| --- |"),
        ("<math><mfrac linethickness=0><mn>52</mn><mn>5</mn></mfrac></math>", "52 choose 5"),
        ("<div hidden>another tab</div>", "another tab"),
        ("<button>1</button><button>2</button>", "1 2"),
        ("<ol><li>a<li value=7>b<li>c</ol>", "1. a\n7. b\n8. c"),
        ("<math><msup><mn>2</mn> <mn>8</mn></msup></math> ways", "2^8 ways"),
        ("<math><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></mfrac>", "(1/(n+1))"),
        (
            "<span><math><semantics><mi>k</mi><annotation encoding='application/x-tex'>k<3"
            "</annotation></semantics></math></span><span aria-hidden=true>k3</span>.",
            "k<3.",
        ),
        ("<span class=MathJax_Preview>x2</span><script type='math/tex'>x^2</script>", "x^2"),
        ("<pre><span class=linenos>9</span>a\n<span class=ln>10</span> b</pre>", "```\na\n b\n```"),
        ("<pre class=line-numbers><code>7</code></pre>", "```\n7\n```"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\n b</pre></table>", "```\na\n b\n```"),
        (
            "<table><tr><td class=blob-num>1<td>if a:<tr><td class=blob-num>2<td>  b()</table>",
            "```\nif a:\n  b()\n```",
        ),
        ("<table><tr><td><h2>Part</h2><p>Laid out.</p></table>", "## Part\n\nLaid out."),
    ],
)
def test_numbers_and_code_read_as_they_are_shown(html, text):
    assert to_markdown(html) == text + "\n"


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("<th>a<th>b<th>c<tr><td>1<td rowspan=2>x<td>2<tr><td>3<td>4", "a b c, 1 x 2, 3 x 4"),
        ("<th>a<th>b<tr><td>1<td rowspan=0>x<tr><td>2<tr><td>3", "a b, 1 x, 2 x, 3 x"),
        ("<th>a<th>b<th>c<tr><td colspan=2>x<td>1<tr><td colspan=3>y", "a b c, x x 1, y - -"),
        ("<th rowspan=2>a<th colspan=2>b<tr><th>c<th>d<tr><td>1<td>2<td>3", "a b/c b/d, 1 2 3"),
        ("<th>a<th>b<tbody><tr><td rowspan=5>x<td>1<tbody><tr><td>y<td>2", "a b, x 1, y 2"),
        ("<th>a<tr><td>1<td>2", "a -, 1 2"),
        ("<th>a<th>b<tr><td>x|y<td><svg aria-label=yes></svg>", "a b, x!y yes"),
    ],
)
def test_each_value_stands_under_its_column(rows, lines):
    header, _, *body = to_markdown(f"<table><tr>{rows}</table>").splitlines()
    cells = (
        line[1:-1].replace(" / ", "/").replace(r"\|", "!").split("|") for line in (header, *body)
    )
    assert ", ".join(" ".join(cell.strip() or "-" for cell in line) for line in cells) == lines


def test_a_long_list_keeps_every_number():
    assert to_markdown("<ol>" + "<li>x" * 12_000).endswith("11999. x\n12000. x\n")


def test_merged_cells_cannot_multiply_a_page():
    page = b"<table><tr>" + b"<td colspan=1000 rowspan=0>x" * 20 + b"<tr><td>y" * 5000
    with pytest.raises(documents.Unreadable, match="expands past the limit of 64 MiB"):
        documents.convert(page, documents.HTML, "it")


def test_a_page_that_scripts_would_fill_says_so():
    def converted(body):
        page = f"<title>Guide</title>{body}<script src=app.js></script>"
        return documents.convert(page.encode(), documents.HTML, "it").content.decode()

    with pytest.raises(documents.NoText, match="without its scripts"):
        converted("<noscript>Please turn on JavaScript.</noscript><div id=app></div>")
    assert "scripts, which are not run" in converted("<div id=app>Loading</div>")
    assert "A whole post." in converted(f"<noscript>{'<p>A whole post.</p>' * 30}</noscript>")


def test_unclosed_items():
    items = [f"item {number}" for number in range(1, 601)]
    html = "".join(f"<li>{item}" for item in items)
    assert to_markdown(f"<ul>{html}", URL).splitlines() == [f"- {item}" for item in items]
    numbered = list(filter(None, to_markdown(f"<ol>{html}", URL).splitlines()))
    assert numbered == [f"{number}. {item}" for number, item in enumerate(items, 1)]


@pytest.mark.parametrize(
    "opening",
    ["<div>", "<blockquote>", "<ul><li>", "<table><tr><td>", "<b>", "<sup>", "<math><mfrac>"],
)
def test_any_depth_converts(opening):
    assert "bottom" in to_markdown(opening * 20_000 + "bottom", URL)


def test_a_huge_table_keeps_every_row():
    rows = "".join(f"<tr><td>r{number}<td>{number}" for number in range(6000))
    lines = to_markdown(f"<table>{rows}</table><h2>After</h2>", URL).splitlines()
    assert {f"| r{number} | {number} |" for number in range(6000)} | {"## After"} <= set(lines)


TAGS = [
    "div",
    "p",
    "pre",
    "ol",
    "li",
    "table",
    "tr",
    "td",
    "a",
    "code",
    "h2",
    "br",
    "span",
    "sup",
    "th",
]


@given(st.lists(st.tuples(st.sampled_from(["<{}>", "</{}>"]), st.sampled_from(TAGS))))
def test_no_text_is_lost_in_tag_soup(tags):
    html = "".join(f"{form.format(tag)}w{number}w" for number, (form, tag) in enumerate(tags))
    markdown = to_markdown(html, URL)
    assert all(f"w{number}w" in markdown for number in range(len(tags)))
