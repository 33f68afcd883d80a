import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve_retrieval.chunking import Kind, chunk
from ctxsieve_retrieval.chunking.lines import lines_of
from ctxsieve_retrieval.config import Chunking

SIZES = Chunking()
TINY = Chunking(prose=100, code=100, log=100, rows=100, record=100, whole_record=120, limit=160)
NAMES = ["", "a.md", "a.json", "a.py", "a.yaml", "a.diff", "a.csv"]
SCRAPS = [
    *["\n", "\n\n", "  ", "\t", "# T\n", "```", "~~~\n", "|a|b|\n|--|--|\n", "a,b\n", "===\n"],
    *["{", "}", "[", "]", '"', '"k": ', ",", "\\", "- ", "k:\n", "---\n", "def f():\n", "@d\n"],
    *["diff --git a b\n", "@@ -1 +1 @@\n", "commit abcdef0\n", "=== x y ===\n", "한글", "😀", "\0"],
    *["word " * 30, "x" * 200, "\r"],
]


def chunks(text, name=""):
    return list(chunk(text.encode(), SIZES, name))


def holding(text, words, name=""):
    [found] = [piece for piece in chunks(text, name) if words.encode() in piece.text]
    return found


@pytest.mark.parametrize("name", NAMES)
@given(st.lists(st.sampled_from(SCRAPS), max_size=80).map("".join))
def test_chunks_are_bounded_valid_and_cover_the_text_with_exact_lines(name, text):
    data, at = text.encode(), 0
    for piece in chunk(data, TINY, name):
        assert 0 < len(piece.text) <= TINY.limit
        assert data.startswith(piece.text, at)
        assert piece.text.decode()
        assert piece.first_line == 1 + data.count(b"\n", 0, at)
        at += len(piece.text)
        assert piece.last_line == 1 + data.count(b"\n", 0, at - 1)
    assert at == len(data)


def test_markdown_is_titled_by_heading_path_and_keeps_fences_whole():
    fence = "```sh\n# not a heading\n\n" + "make all\n" * 150 + "```\n"
    text = f"# Guide\n\nHello.\n\n## Build\n\n{'Some words. ' * 60}\n\n{fence}\n## Run\n\nGo.\n"
    built = holding(text, "not a heading")
    assert (built.title, built.kind) == ("Guide > Build", Kind.CODE)
    assert fence.encode() in built.text
    assert holding(text, "Go.").title == "Guide > Run"


def test_source_is_cut_by_definition_with_its_decorators():
    body = "        total += compute(total)\n" * 12
    methods = "".join(f"    @cached\n    def step_{n}(self):\n{body}\n" for n in range(8))
    found = holding(f"import os\n\n\nclass Runner:\n{methods}", "def step_5")
    assert found.title == "Runner > step_5"
    assert found.text.startswith(b"    @cached\n")


@pytest.mark.parametrize("indent", [None, 2])
def test_json_records_stay_whole_under_their_key_path(indent):
    users = [{"id": n, "bio": 'a "quoted}" text ' * 15, "mail": f"u{n}@x"} for n in range(50)]
    found = holding(json.dumps({"data": {"users": users}}, indent=indent), "u31@x")
    assert found.title == "data.users[31]"
    assert json.loads(found.text.strip().rstrip(b",")) == users[31]


def test_pieces_of_a_large_record_say_whose_they_are():
    issues = [{"number": n, "body": "text " * 400, "state": f"state{n}"} for n in range(3)]
    assert '"number": 2' in holding(json.dumps(issues), "state2").header


def test_large_array_elements_are_counted_and_do_not_take_the_documents_name():
    items = [{"name": f"item{n}", "body": "text " * 400, "end": f"end{n}"} for n in range(4)]
    text = json.dumps(
        {"name": "root", "items": items, "more": {"note": "text " * 400, "z": "last"}}
    )
    assert holding(text, "end3")[3:5] == ("items[3]", '"name": "item3"')
    assert holding(text, "last").header == ""


def test_a_comment_before_the_first_yaml_marker_makes_no_document():
    records = "".join(f"KEY{n}:\n  name: thing {n}\n  text: {'word ' * 50}\n" for n in range(20))
    assert holding(f"# Settings\n---\n{records}", "thing 17").title == "KEY17"


def test_blocks_of_fields_are_records():
    text = "".join(f"Package: p{n}\nVersion: 1.{n}\nAbout: {'word ' * 50}\n\n" for n in range(20))
    assert holding(text, "1.17").header == "Package: p17"


def test_json_lines_are_cut_between_records():
    text = "".join(json.dumps({"n": n, "note": "word " * 50}) + "\n" for n in range(40))
    assert [json.loads(piece.text)["n"] for piece in chunks(text)] == list(range(40))


def test_yaml_records_carry_their_key_path():
    fields = "".join(f"    option_{n}: some value here\n" for n in range(12))
    text = "services:\n" + "".join(f"  app{n}:\n{fields}    port: 80{n}\n" for n in range(10))
    assert holding(text, "port: 807").title == "services > app7"


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("above", ["", "Sales report\n\n"])
def test_rows_come_with_their_header(separator, above):
    header = separator.join(["id", "city", "note"])
    rows = "".join(separator.join([str(n), f"city{n}x", '"two\nlines"']) + "\n" for n in range(200))
    found = holding(f"{above}{header}\n{rows}", "city150x")
    assert found.header == header
    assert found.text.count(b'"') % 2 == 0


def test_diffs_are_cut_by_file_and_hunk():
    text = "".join(
        f"diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n"
        f"@@ -1 +1 @@ def one\n-old\n+{name} first\n@@ -9 +9 @@ def two\n-old\n+{name} second\n"
        for name in ("a.py", "b.py")
    )
    assert holding(text, "b.py second").title == "b.py > def two"
    assert len(chunks(text)) == 4


def test_a_stack_trace_stays_with_its_event():
    frames = '  File "app.py", line 3, in run\n    step()\n' * 25
    trace = f"10:00:01 ERROR boom\nTraceback (most recent call last):\n{frames}KeyError: 'x'\n"
    noise = "10:00:00 INFO fine\n" * 100
    assert trace.encode() in holding(noise + trace + noise, "KeyError").text


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "text",
    [
        "[" * 300_000,
        '{"a":' * 60_000,
        "😀" * 100_000,
        '"' * 300_001,
        "#" * 300_000,
        " " * 300_000 + "x",
        "```\n" * 50_000,
        "".join(" " * n + "a:\n" for n in range(800)),
    ],
    ids=lambda text: repr(text[:5]),
)
def test_degenerate_text_is_split_like_any_other(name, text):
    pieces = chunks(text, name)
    assert b"".join(piece.text for piece in pieces) == text.encode()
    assert max(len(piece.text) for piece in pieces) <= SIZES.limit


@pytest.mark.parametrize("name", NAMES)
@given(st.lists(st.sampled_from([*SCRAPS, ". "]), min_size=1, max_size=80).map("".join))
def test_a_chunks_lines_join_into_its_text(name, text):
    for piece in chunks(text, name):
        lines = lines_of(piece)
        assert b"".join(lines) == piece.text
        assert all(line.decode() for line in lines)


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("a.go", "func (s *Store) settle(total int) error {"),
        ("a.rs", "pub(crate) async fn settle<T>(total: T) {"),
        ("a.kt", "override fun settle(total: Int): Int {"),
        ("a.java", "private List<Item> settle(int total)\n    throws IOException {"),
        ("a.c", "static struct item *settle(int total,\n                 char *note)\n{"),
        ("a.ts", "export const settle = async (total: number): Promise<void> => {"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS settle ("),
    ],
)
def test_a_definition_is_titled_and_takes_its_comment_along(name, signature):
    body = "    if (check(total)) {\n        note(total);\n    }\n" * 4
    text = f"{'import x;' * 20}\n\n/* Pays. */\n{signature}\n{body}}}\n\n{'let y = 1;' * 20}\n"
    found = holding(text, "Pays", name)
    assert (found.title, found.text.decode()) == (
        "settle",
        f"/* Pays. */\n{signature}\n{body}}}\n\n",
    )


def test_tiny_definitions_share_chunks():
    text = "class Many:\n" + "".join(f"    def f{n}(self):\n        pass\n\n" for n in range(300))
    pieces = chunks(text, "a.py")
    assert len(pieces) < 30
    assert {piece.title for piece in pieces} == {"Many"}


def test_a_manual_page_is_titled_by_section_and_option():
    options = "".join(f"       --flag{n}\n              Sets it to {n}x.\n\n" for n in range(9))
    text = (
        f"TOOL(1)     Manual     TOOL(1)\n\nOPTIONS\n       Many.\n\n{options}FILES\n       None.\n"
    )
    assert holding(text, "7x").title == "OPTIONS > --flag7"
    assert holding(text, "None").title == "FILES"


def test_an_underline_of_tildes_is_no_fence():
    text = "Guide\n=====\n\nHello.\n\nBuild\n~~~~~\n\nMake it.\n\nStart\n~~~~~\n\nGo.\n"
    assert holding(text, "Make it", "a.rst")[2:4] == (Kind.PROSE, "Guide > Build")


@pytest.mark.parametrize("name", ["a.pdf", "a.xlsx", "a.ipynb", "a.html"])
def test_a_converted_document_is_titled_by_its_page(name):
    assert (
        holding("# Page 1\n\nx = f(1);\n\n# Page 2\n\ny = f(2);\n", "y =", name).title == "Page 2"
    )


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("a.py", 'def settle():\n    run("""\nSELECT 1\ndef fake():\n""")\n{steps}    return 1\n'),
        ("a.py", "def settle():\n    def key(x):\n        return x\n\n{steps}    return key\n"),
        ("a.go", "func settle() {{\n\tprint(`\nusage:\ntool run\n`)\n{steps}}}\n"),
        ("a.js", "/** Pays. */\n\nfunction settle () {{\n    x = /[^`]/\n{steps}}}\n"),
        ("a.java", "/**\nPays\nall.\n*/\n@Override void settle() {{\n{steps}}}\n"),
        ("a.rb", "def settle\n{steps}rescue IOError\n    retry\nend\n"),
    ],
)
def test_the_chunks_under_a_definitions_title_are_exactly_that_definition(name, definition):
    definition = definition.format(steps="    step(total)\n\n" * 200)
    pieces = chunks(f"x = 1\n{definition}y = `2`\n", name)
    own = b"".join(piece.text for piece in pieces if piece.title.startswith("settle"))
    assert own.decode() == definition


def test_entries_of_a_manual_are_sections_though_no_blank_line_parts_them():
    text = (
        "VARIABLES\n       These are read.\n\n"
        "       FIRST_NAME\n              Holds a tapir\n              and more\n"
        "       UID    Holds an okapi and goes\n              on below.\n"
        "       OLDPWD Holds a zebra.\n"
        "       core.name\n              Holds a lemur.\n"
        "       All of them are optional.\n"
    )
    titles = [
        holding(text, word).title for word in ("tapir", "okapi", "zebra", "lemur", "optional")
    ]
    assert [title.removeprefix("VARIABLES > ") for title in titles] == [
        *("FIRST_NAME", "UID", "OLDPWD", "core.name", "VARIABLES")
    ]
