import datetime
import io
import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from documents.samples import archive, paragraph, pdf, word

from ctxsieve import documents
from ctxsieve.documents import pdf as pdf_format


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content)
        return documents.read_text(tmp_path / name).content.decode()

    return read


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for address, value in cells.items():
            value, form = value if isinstance(value, tuple) else (value, None)
            sheet[address] = value
            sheet[address].number_format = form or sheet[address].number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_pages_without_text_are_counted_for_the_reply(read):
    mixed, whole = read("a.pdf", pdf("one", b"", b"")), read("b.pdf", pdf("one"))
    assert documents.missing_note(mixed.encode()).startswith("no text on 2 of 3 pages")
    assert not documents.missing_note(whole.encode())


def test_pdf_pages_are_named_and_exponents_kept(read):
    power = b"BT /F 12 Tf 50 700 Td (up to 2) Tj /F 8 Tf 4 Ts (32) Tj ET"
    assert read("a.PDF", pdf("# a comment", b"", power)).split("\n\n") == [
        "[no text on 1 of 3 pages, blank or scans: 2]",
        *("# Page 1", "\\# a comment"),
        *("# Page 2", "[No text: this page is blank, a scan or a drawing.]"),
        *("# Page 3", "up to 2^32\n"),
    ]


def test_a_word_that_a_line_end_breaks_is_found_again(read):
    lines = b"(an instrument or an instru-) ' (ment, and a well-) ' (known one) '"
    text = read("a.pdf", pdf(b"BT /F 12 Tf 14 TL 50 700 Td %s ET" % lines))
    assert "an instrument or an instrument, and a well-known one" in text


def test_an_empty_cell_in_a_pdf_shifts_no_other(read):
    rows = [("Item", "Ordered", "Shipped"), ("bolt", "", "70"), ("", "55", "66")]
    page = " ".join(
        f"BT /F 10 Tf {50 + 110 * x} {700 - 15 * y} Td ({cell}) Tj ET"
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    )
    header, first, second = read("a.pdf", pdf(page.encode())).splitlines()[2:]
    assert header.index("Shipped") == first.index("70") == second.index("66")
    assert header.index("Ordered") == second.index("55")


def test_word_keeps_headings_merged_cells_and_formulas(read):
    def row(merge, first, second):
        cells = f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(first)}</w:tc><w:tc>{paragraph(second)}"
        return f"<w:tr>{cells}</w:tc></w:tr>"

    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    parts = "<m:e><m:r><m:t>n</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup>"
    body = (
        paragraph("Limits", '<w:pStyle w:val="Heading1"/>'),
        paragraph("10", more=raised),
        paragraph("cost=", more=f"<m:oMath><m:sSup><m:sSupPr/>{parts}</m:sSup></m:oMath>"),
        "<w:tbl>",
        row("", "Plan", "Price"),
        row('<w:vMerge w:val="restart"/>', "Pro", "30"),
        row("<w:vMerge/>", "", "31"),
        "</w:tbl>",
    )
    assert read("a.docx", word("".join(body))) == (
        "# Limits\n\n10^6\n\ncost=n^2\n\n"
        "| Plan | Price |\n| --- | --- |\n| Pro | 30 |\n| Pro | 31 |\n"
    )


def test_word_clauses_keep_their_numbers(read):
    def value(**values):
        return "".join(f'<w:{name} w:val="{value}"/>' for name, value in values.items())

    def item(text, **values):
        return paragraph(text, f"<w:numPr>{value(**values)}</w:numPr>")

    forms = [("upperRoman", "%1."), ("lowerLetter", "%1(%2)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}">{value(start=1, numFmt=form, lvlText=text)}</w:lvl>'
        for n, (form, text) in enumerate(forms)
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f'<w:num w:numId="1">{value(abstractNumId=0)}</w:num>'
        f'<w:num w:numId="2">{value(abstractNumId=0)}'
        f'<w:lvlOverride w:ilvl="0">{value(startOverride=9)}</w:lvlOverride></w:num>'
    )
    numbered = f"<w:pPr><w:numPr>{value(numId=1)}</w:numPr></w:pPr>"
    styles = f'<w:style w:type="paragraph" w:styleId="Heading1">{numbered}</w:style>'
    body = (
        *(paragraph("Terms", value(pStyle="Heading1")), item("pay", ilvl=1, numId=1)),
        *(paragraph("between"), item("deliver", ilvl=1, numId=1), item("soon", ilvl=2, numId=1)),
        *(item("End", ilvl=0, numId=2), item("notice", ilvl=1, numId=2)),
    )
    text = read("a.docx", word("".join(body), numbering=numbering, styles=styles))
    assert [line.strip(" -") for line in text.splitlines() if line] == [
        *("# I. Terms", "I(a) pay", "between", "I(b) deliver", "soon", "IX. End", "IX(a) notice")
    ]


def test_excel_names_every_cell_and_shows_values_in_their_unit(read):
    cells = {"B1": "Stock", "B3": "Item", "C3": "Share", "E3": "Seen"}
    cells |= {"B4": "a|b\nc", "C4": (0.075, "0.0%"), "E4": datetime.date(2024, 2, 1)}
    cells |= {"B9": (501, "00000"), "C9": 0.1 + 0.2, "E9": "=SUM(C4:C8)"}
    assert read("a.xlsx", workbook(Empty={}, Stock=cells)).splitlines() == [
        *("# Sheet Stock", "", "B1: Stock", ""),
        "| Row 3 | B: Item | C: Share | E: Seen |",
        "| --- | --- | --- | --- |",
        "| 4 | a\\|b c | 7.5% | 2024-02-01 |",
        "| 9 | 00501 | 0.3 | =SUM(C4:C8) |",
    ]


def test_excel_prefers_saved_results_and_ignores_a_wrong_size(read):
    with zipfile.ZipFile(io.BytesIO(workbook(S={"A1": "n", "A2": "=6*7", "B9": 1}))) as zipped:
        parts = {name: zipped.read(name) for name in zipped.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace(b"A1:B9", b"A1:A1")
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v></v>", b"<v>42</v>")
    assert read("a.xlsx", archive(parts)).endswith("| 2 | 42 |  |\n| 9 |  | 1 |\n")


def test_a_strict_workbook_reads_as_the_usual_one(read):
    usual = workbook(Plan={"A1": "rent", "A2": 950})
    with zipfile.ZipFile(io.BytesIO(usual)) as source:
        parts = {name: source.read(name).decode() for name in source.namelist()}
    space = r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    strict = {name: re.sub(space, r"purl.oclc.org/ooxml/\1/", x) for name, x in parts.items()}
    assert read("a.xlsx", archive(strict)) == read("b.xlsx", usual)


def test_word_keeps_each_header_and_footer_once(read):
    margins = {"header1": paragraph("Draft 3"), "header2": paragraph("Draft 3")}
    text = read("a.docx", word(paragraph("Terms"), **margins, footer1=paragraph("7")))
    assert text == "Terms\n\n# Headers and footers\n\nDraft 3\n"


def test_notebook_cells_are_named_and_pictures_left_out(read):
    table = {"text/html": "<table><tr><th>k<tr><td>1</table>", "text/plain": "k ..."}
    outputs = [
        {"output_type": "stream", "text": ["a\n", "b\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": table},
        {"output_type": "error", "traceback": ["\x1b[31mKeyError\x1b[0m: 'k'"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Intro\n", "```\n# kept\n```"]},
        {"cell_type": "code", "source": "", "outputs": []},
        {"cell_type": "code", "source": "plot()", "outputs": outputs},
    ]
    cells = [{"metadata": {}} | cell for cell in cells]
    notebook = {"nbformat": 4, "metadata": {"language_info": {"name": "python"}}, "cells": cells}
    assert read("a.ipynb", json.dumps(notebook).encode("utf-8-sig")).split("\n\n") == [
        *("# Cell 1", "## Intro\n```\n# kept\n```", "# Cell 3", "```python\nplot()\n```"),
        *("```output\na\nb\n```", "```output\n<Figure>\n```", "| k |\n| --- |\n| 1 |"),
        "```output\nKeyError: 'k'\n```\n",
    ]


LOCK = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % ((b"00" * 32,) * 2)
COMPOUND = b"\xd0\xcf\x11\xe0" + bytes(99)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(b"0 0 9 9 re f"), "has no text: its pages are scans"),
        ("locked.pdf", pdf("a", trailer=LOCK), "is encrypted"),
        ("cut.pdf", pdf("a")[:40], "is damaged"),
        ("locked.xlsx", COMPOUND + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("old.docx", COMPOUND, "is in the format of Office 97-2003"),
        ("cut.docx", word(paragraph("a"))[:-30], "is damaged"),
        ("blank.docx", word(""), "has no text"),
        ("other.xlsx", word(""), "is damaged, or not in the Excel format"),
        ("cut.ipynb", b'{"cells": [', "is damaged"),
        ("deep.ipynb", b"[" * 100_000, "is damaged"),
        ("empty.html", b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_without_text_names_the_cause(read, name, content, cause):
    with pytest.raises(documents.Unreadable, match=f"{name} {cause}"):
        read(name, content)


def test_a_file_that_expands_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(pdf_format, "MAX_MEMORY_BYTES", 64 << 20)
    for name, content in [
        ("a.docx", word(" " * (33 << 20))),
        ("a.xlsx", archive({"xl/sharedStrings.xml": bytes(129 << 20)})),
        ("a.pdf", pdf(b"0 0 9 9 re f " * 3_000_000)),
    ]:
        with pytest.raises(documents.Unreadable, match="expands past the limit"):
            read(name, content)


def test_libraries_load_only_when_needed():
    code = "import sys, ctxsieve.documents as d; d.format_of('a.pdf'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"lxml", "mammoth", "openpyxl", "nbformat", "pypdfium2"} & set(loaded)
