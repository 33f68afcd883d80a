"""What each format's `convert` takes and gives."""

import codecs
from typing import NamedTuple

from ctxsieve.text.encoding import UTF8, Decoder

MISSING = "no text on "
"""Opens the first line, in square brackets, of a document that could be read only in part."""

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)


class Saved(NamedTuple):
    data: bytes
    url: str = ""
    charset: str = ""
    """As declared."""

    def decoded(self) -> tuple[str, str]:
        """The text and its encoding. A byte order mark overrules `charset`, as in a browser."""
        declared = None if self.data.startswith(_BYTE_ORDER_MARKS) else self.charset
        decoder = Decoder("the content", len(self.data), declared)
        return b"".join(decoder.utf8([self.data])).decode(), decoder.encoding


class Markdown(NamedTuple):
    text: str
    encoding: str = UTF8
