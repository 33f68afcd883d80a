"""Word, by way of HTML. A Word file has no fixed pages, so its own headings name the places."""

import mammoth

from ctxsieve.documents import html
from ctxsieve.documents.office import checked_archive

MAX_UNPACKED_BYTES = 32 << 20
"""Some 2,000 pages. mammoth holds the XML as a tree of 20 times that size."""

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
comment-reference => sup
"""


def convert(data: bytes) -> str:
    page = mammoth.convert_to_html(
        checked_archive(data, MAX_UNPACKED_BYTES),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),  # keeps the alternative text
    )
    return html.to_markdown(page.value)
