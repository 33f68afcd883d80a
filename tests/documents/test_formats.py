import datetime
import io
import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from documents.samples import (
    archive,
    book,
    compound_file,
    old_workbook,
    open_document,
    paragraph,
    pdf,
    presentation,
    relationships,
    word,
)
from openpyxl.comments import Comment
from openpyxl.styles import Font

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
        "# Limits\n\n10^6\n\ncost=$n^{2}$\n\n"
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
    body = (
        *(paragraph("Terms", value(pStyle="Heading1")), item("pay", ilvl=1, numId=1)),
        *(paragraph("between"), item("deliver", ilvl=1, numId=1), item("soon", ilvl=2, numId=1)),
        *(item("End", ilvl=0, numId=2), item("notice", ilvl=1, numId=2)),
        paragraph("Law", value(pStyle="Heading1")),
    )
    text = read("a.docx", word("".join(body), numbering=numbering, heading=numbered))
    assert [line.strip(" -") for line in text.splitlines() if line] == [
        *("# I. Terms", "I(a) pay", "between", "I(b) deliver", "soon", "IX. End", "IX(a) notice"),
        "# X. Law",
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
        "[no text from: picture (1)]",
        *("# Cell 1", "## Intro\n```\n# kept\n```", "# Cell 3", "```python\nplot()\n```"),
        *("```output\na\nb\n```", "[not converted: picture]", "| k |\n| --- |\n| 1 |"),
        "```output\nKeyError: 'k'\n```\n",
    ]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize(
    ("more", "text"),
    [
        (f'<w:fldSimple w:instr="SEQ Table">{run("4")}</w:fldSimple>', "4"),
        (run("90", "<w:strike/>") + run("55"), "~~90~~55"),
        (run("not ", "<w:vanish/>") + run("yet", "<w:vanish/>"), "[hidden: not yet]"),
        (run("j") + run("um", "<w:i/>") + run("ped", "<w:b/>"), "jumped"),
        (run("shown", '<w:vanish w:val="0"/>'), "shown"),
        (
            f"<w:r><w:ruby><w:rt>{run('やま')}</w:rt><w:rubyBase>{run('山')}</w:rubyBase></w:ruby></w:r>",
            "山(やま)",
        ),
        (f"<w:dir>{run('abc')}</w:dir>", "abc"),
        (
            "<w:r><w:t>3</w:t><w:noBreakHyphen/><w:t>5</w:t>"
            '<w:sym w:font="Symbol" w:char="F06D"/></w:r>',
            "3-5μ",
        ),
        (
            '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="0"/>'
            "<w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>"
            "<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r>"
            '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
            "☒",
        ),
        ('<w:r><w:commentReference w:id="1"/></w:r>', " [comment by QA: too low]"),
        (run("max_size * 2 &lt;b&gt;"), "max_size * 2 <b>"),
    ],
)
def test_word_text_reads_as_it_is_shown(read, more, text):
    comments = f'<w:comment w:id="1" w:author="QA">{paragraph("too low")}</w:comment>'
    assert read("a.docx", word(paragraph("is:", more=more), comments=comments)) == f"is:{text}\n"


def test_a_deleted_list_item_takes_no_number(read):
    level = '<w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/>'
    numbering = (
        f'<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0">{level}</w:lvl></w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    listed = '<w:numPr><w:numId w:val="1"/></w:numPr>'
    gone = "<w:del><w:r><w:delText>b</w:delText></w:r></w:del>"
    deleted = f"<w:p><w:pPr>{listed}<w:rPr><w:del/></w:rPr></w:pPr>{gone}</w:p>"
    body = paragraph("a", listed) + deleted + paragraph("c", listed)
    assert read("a.docx", word(body, numbering=numbering)) == "1. a\n2. c\n"


def test_files_embedded_in_word_are_read_or_named(read):
    files = {"word/a.htm": "<p>a page</p>", "word/b.docx": word(paragraph("a letter"))}
    files["word/_rels/document.xml.rels"] = relationships("aFChunk", "a.htm", "b.docx", "gone.rtf")
    body = "".join(f'<w:altChunk r:id="r{n}"/>' for n in range(3))
    assert read("a.docx", word(body, files)).split("\n\n") == [
        "[no text from: embedded file (1)]",
        *("a page", "a letter", "[not converted: embedded file]\n"),
    ]


RAISED = (
    '<style:style style:name="T1" style:family="text">'
    '<style:text-properties style:text-position="super 58%"/></style:style>'
)
REMARK = "<office:annotation><text:p>check</text:p></office:annotation>"
CELL = (
    '<table:table-row><table:table-cell office:value-type="string">'
    "<text:p>{}</text:p></table:table-cell></table:table-row>"
)


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        (
            "a.pptx",
            presentation(
                "<a:r><a:t>Plan</a:t></a:r>",
                '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>',
            ),
            "# Slide 1\n\nPlan\n\n# Slide 2\n\n10^6",
        ),
        (
            "a.odt",
            open_document(
                "text",
                f'<text:p>10<text:span text:style-name="T1">6</text:span>{REMARK}</text:p>',
                RAISED,
            ),
            "10^6 [comment: check]",
        ),
        (
            "a.ods",
            open_document(
                "spreadsheet",
                f"<table:table>{CELL.format('Part')}{CELL.format('nut')}</table:table>",
            ),
            "| Part |\n| --- |\n| nut |",
        ),
        (
            "a.rtf",
            rb"{\rtf1 10{\super 6} or 2\super\fs9 8\nosupersub  {\v old}}",
            "10^6 or 2^8 [hidden: old]",
        ),
        ("a.epub", book("<h1>One</h1><p>10<sup>6</sup></p>"), "# One\n\n10^6"),
        ("export.xls", b"<table><tr><th>k<tr><td>1</table>", "| k |\n| --- |\n| 1 |"),
        ("plain.doc", b"Only text.\n", "Only text."),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_the_other_office_formats(read, name, content, text):
    assert read(name, content) == f"{text}\n"


def test_an_open_spreadsheet_marks_comments_and_hidden_rows(read):
    remarked = CELL.format("nut").replace("<text:p>", f"{REMARK}<text:p>")
    hidden = CELL.format("old").replace("-row>", '-row table:visibility="collapse">', 1)
    content = open_document("spreadsheet", f"<table:table>{remarked}{hidden}</table:table>")
    assert read("a.ods", content) == "| nut [comment: check] |\n| --- |\n| [hidden: old] |\n"


def test_an_archive_with_backslashes_reads_as_the_usual_one(read):
    usual = workbook(Plan={"A1": "rent", "A2": 950})
    with zipfile.ZipFile(io.BytesIO(usual)) as source:
        parts = {name.replace("/", "\\"): source.read(name) for name in source.namelist()}
    assert read("a.xlsx", archive(parts)) == read("b.xlsx", usual)


def test_an_old_format_says_what_it_may_lack(read):
    text = read("a.xls", old_workbook("Rent", 950.5))
    assert text.endswith("| Rent |\n| --- |\n| 950.5 |\n")
    assert "hidden cells" in documents.missing_note(text.encode())


def test_a_damaged_slide_is_named(read):
    text = read("a.pptx", presentation("<a:r><a:t>Plan</a:t></a:r>", "<a:r <"))
    assert documents.missing_note(text.encode()) == "no text from: damaged part (1)"
    assert "Plan" in text and "ppt/slides/slide1.xml" in text


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1200.456, '"$"#,##0.00', "$1200.456"),
        (-5, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", "-5 €"),
        (7, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$7"),
        (12, '0.0 "kg"', "12 kg"),
        (-12, '"$"0.00', "-$12"),
        (19.99, '0 "dollars and" .00 "cents"', "19.99"),
        (12, 'General" ms"', "12 ms"),
        (12, '0"%"', "12%"),
        (2500000, '$0.0,,"M"', "$2500000"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (45323, 'yyyy"年"m"月"d"日"', "2024-02-01"),
        (1.5, "[h]:mm", "36:00:00"),
        (1234.5, "0.00E+00", "1234.5"),
        (1.25, "# ?/?", "1.25"),
    ],
)
def test_a_number_keeps_its_unit_and_every_digit(read, value, code, text):
    assert read("a.xlsx", workbook(S={"A1": "n", "A2": (value, code)})).endswith(
        f"| 2 | {text} |\n"
    )


def test_excel_shows_what_is_merged_hidden_struck_or_remarked(read):
    sheet = (made := openpyxl.Workbook()).active
    for row in [("Shed", "Cost", "Old"), ("north", 8, "a_x000D_b"), (None, None, 3), ("west", 9)]:
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("B2:B3")
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["C"].hidden = True
    sheet["B4"].font, sheet["B2"].comment = Font(strike=True), Comment("before tax", "QA")
    made.save(file := io.BytesIO())
    assert read("a.xlsx", file.getvalue()).splitlines()[2:] == [
        *("| Row 1 | A: Shed | B: Cost | C (hidden): Old |", "| --- | --- | --- | --- |"),
        *("| 2 | north | 8 | a b |", "| 3 | north | 8 (merged) | 3 |"),
        *("| 4 (hidden) | west | ~~9~~ |  |", "", "Comment on B2: before tax"),
    ]


def test_excel_keeps_links_and_page_headers(read):
    sheet = (made := openpyxl.Workbook()).active
    sheet["A1"], sheet["A1"].hyperlink = "rates", "https://docs.test/a//b?c=%20"
    sheet.oddHeader.center.text, sheet.oddHeader.center.font = "R&&D only", "Arial,Bold"
    made.save(file := io.BytesIO())
    assert read("a.xlsx", file.getvalue()).endswith(
        "Link in A1: https://docs.test/a//b?c=%20\n\nPage header and footer: R&D only\n"
    )


def test_excel_survives_what_scripts_write(read):
    made = workbook(S={"A1": "n", "A2": "=6*7", "A3": (45323, "0.00")})
    with zipfile.ZipFile(io.BytesIO(made)) as zipped:
        parts = {name: zipped.read(name) for name in zipped.namelist()}
    sheet, styles = "xl/worksheets/sheet1.xml", "xl/styles.xml"
    parts[sheet] = parts[sheet].replace(b"<v></v>", b"<v>0</v>")
    parts[styles] = parts[styles].replace(b"<fills", b"<odd/><fills").replace(b'Id="2"', b'Id="31"')
    assert read("a.xlsx", archive(parts)).endswith("| 2 | =6*7 |\n| 3 | 2024-02-01 |\n")


def test_a_filled_pdf_form_gives_its_answers(read):
    field = b"<</Subtype/Widget/FT/Tx/T(Text7)/V(Drill)/Rect[100 695 300 715]>>"
    remark = b"<</Subtype/Text/Contents(late)/Rect[0 0 9 9]>>"
    assert read("a.pdf", pdf("Tool:", annotations=field + remark)).splitlines()[2:] == [
        *("Tool:", 'Form field Text7 (after "Tool:"): Drill', "Comment: late")
    ]


def test_a_scan_with_a_page_number_is_named_as_a_scan(read):
    scan = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q BT /F 9 Tf (7) Tj ET"
    note = documents.missing_note(read("a.pdf", pdf("text", scan)).encode())
    assert note == "no text from the scans or pictures that fill 1 of 2 pages: 2"


def test_a_rotated_pdf_table_reads_as_an_upright_one(read):
    page = b" ".join(
        b"BT /F 10 Tf %d %d Td (10) Tj /F 7 Tf 4 Ts (6) Tj 0 Ts ET" % (x, y)
        for x, y in [(50, 400), (200, 400), (350, 400), (50, 380), (350, 380)]
    )
    upright = read("a.pdf", pdf(page))
    assert upright.count("10^6") == 5
    assert read("b.pdf", pdf(b"0 1 -1 0 600 0 cm " + page)) == upright


def test_notebook_displays_are_read_and_inline_pictures_left_out(read):
    shown = [{"application/json": {"k": 1}}, {"text/latex": ["$x^2$"]}]
    outputs = [{"data": each | {"text/plain": "<IPython object>"}} for each in shown]
    cells = [
        {"cell_type": "markdown", "source": f"![map](data:image/png;base64,{'A' * 999})"},
        {"cell_type": "code", "source": "", "outputs": outputs},
    ]
    text = read("a.ipynb", json.dumps({"cells": cells}).encode())
    assert text.endswith('picture])\n\n# Cell 2\n\n```json\n{"k": 1}\n```\n\n$x^2$\n')


def test_a_notebook_of_format_3_is_read(read):
    cell = {"cell_type": "code", "input": ["6 * 7"], "outputs": [{"text": ["42"]}]}
    text = read("a.ipynb", json.dumps({"worksheets": [{"cells": [cell]}]}).encode())
    assert text == "# Cell 1\n\n```\n6 * 7\n```\n\n```output\n42\n```\n"


LOCK = b"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<%s>/U<%s>>>" % ((b"00" * 32,) * 2)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(b"0 0 9 9 re f"), "has no text: its pages are scans"),
        ("locked.pdf", pdf("a", trailer=LOCK), "is encrypted"),
        ("cut.pdf", pdf("a")[:40], "is damaged"),
        ("locked.xlsx", compound_file("EncryptedPackage", b""), "is encrypted"),
        ("cut.xls", old_workbook("a", 1)[:600], "is damaged"),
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
    assert not {"lxml", "anydoc", "openpyxl", "pypdfium2"} & set(loaded)
