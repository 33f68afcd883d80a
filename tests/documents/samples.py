"""The smallest files that the formats allow."""

import io
import struct
import zipfile
import zlib

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATED = f"{_SCHEMAS}/officeDocument/2006/relationships"


def pdf(*pages, trailer=b"", annotations=b""):
    """A page is a line of text, or drawing operators as bytes."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * n) for n in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for page in pages:
        if isinstance(page, str):
            page = b"BT /F 12 Tf 50 700 Td (%s) Tj ET" % page.encode()
        stream = zlib.compress(page, 1)
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
            b"/Annots[%s]/Contents %d 0 R>>" % (annotations, len(objects) + 2),
            b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%%PDF-1.4\n%strailer\n<</Root 1 0 R%s>>\n%%%%EOF\n" % (body, trailer)


def archive(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name, content in parts.items():
            zipped.writestr(name, content)
    return file.getvalue()


def relationships(kind, *targets):
    each = (
        f'<Relationship Id="r{n}" Type="{_RELATED}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets)
    )
    space = f"{_SCHEMAS}/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'


def word(body, files=None, **more):
    """`more` gives the content of further parts, such as `numbering`, and `files` whole ones."""
    spaces = (
        f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" '
        f'xmlns:m="{_SCHEMAS}/officeDocument/2006/math" xmlns:r="{_RELATED}"'
    )
    heading = '<w:name w:val="heading 1"/>' + more.pop("heading", "")
    styles = f'<w:style w:type="paragraph" w:styleId="Heading1">{heading}</w:style>'
    parts = {"document": f"<w:body>{body}</w:body>", "styles": styles} | more
    parts = {f"word/{k}.xml": f"<w:{k} {spaces}>{v}</w:{k}>" for k, v in parts.items()}
    return archive(parts | (files or {}))


def paragraph(text, properties="", more=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r>{more}</w:p>"


def presentation(*slides):
    """A slide is the runs of its one paragraph. The parts are numbered in reverse."""
    spaces = (
        f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" '
        f'xmlns:a="{_SCHEMAS}/drawingml/2006/main" xmlns:r="{_RELATED}"'
    )
    names = [f"slides/slide{len(slides) - n}.xml" for n in range(len(slides))]
    order = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        f"ppt/{name}": f"<p:sld {spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p>{runs}</a:p>"
        "</p:txBody></p:sp></p:spTree></p:cSld></p:sld>"
        for name, runs in zip(names, slides, strict=True)
    }
    main = f"<p:presentation {spaces}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>"
    related = relationships("slide", *names)
    return archive(
        parts | {"ppt/presentation.xml": main, "ppt/_rels/presentation.xml.rels": related}
    )


def open_document(kind, body, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "text", "table")
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return archive(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def book(chapter):
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/>'
            "</rootfiles></container>",
            "book.opf": '<package><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
            "</package>",
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{chapter}</body></html>',
        }
    )


def compound_file(name, stream):
    """The container of Office 97-2003, which here holds one stream."""
    free, end, table = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD

    def entry(title, kind, child, start, size):
        title = f"{title}\0".encode("utf-16-le")
        return struct.pack(
            "<64sHBB3I36xIQ", title, len(title), kind, 1, free, free, child, start, size
        )

    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x118I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0, *[free] * 108
    )
    chain = struct.pack("<128I", table, end, *range(3, 10), end, *[free] * 118)
    directory = entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, 4096)
    return header + chain + directory.ljust(512, b"\0") + stream.ljust(4096, b"\0")


def old_workbook(label, number):
    """An .xls file with a label in A1 and a number in A2."""

    def record(kind, content=b""):
        return struct.pack("<HH", kind, len(content)) + content

    def begin(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    cells = record(0x204, struct.pack("<4HB", 0, 0, 0, len(label), 0) + label.encode())
    cells += record(0x203, struct.pack("<3Hd", 1, 0, 0, number))
    sheets = record(0x85, struct.pack("<IHBB", 37, 0, 1, 0) + b"S")
    return compound_file(
        "Workbook", begin(5) + sheets + record(10) + begin(16) + cells + record(10)
    )
