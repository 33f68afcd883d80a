"""The smallest files that the formats allow."""

import io
import zipfile
import zlib

_SCHEMAS = "http://schemas.openxmlformats.org"


def pdf(*pages, trailer=b""):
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
            b"/Contents %d 0 R>>" % (len(objects) + 2),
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


def word(body, **more):
    """`more` gives the content of further parts, such as `numbering`."""
    spaces = (
        f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" '
        f'xmlns:m="{_SCHEMAS}/officeDocument/2006/math"'
    )
    parts = {"document": f"<w:body>{body}</w:body>"} | more
    return archive({f"word/{k}.xml": f"<w:{k} {spaces}>{v}</w:{k}>" for k, v in parts.items()})


def paragraph(text, properties="", more=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r>{more}</w:p>"
