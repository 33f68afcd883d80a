"""What each format's `convert` takes and gives."""

from typing import NamedTuple

from ctxsieve.text.encoding import UTF8, Decoded, decode


class Saved(NamedTuple):
    data: bytes
    url: str = ""
    charset: str = ""
    """As declared."""

    def decoded(self) -> Decoded:
        return decode(self.data, "the content", self.charset)


class Markdown(NamedTuple):
    text: str
    encoding: str = UTF8
