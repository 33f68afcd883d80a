"""What each format's `convert` takes, and the errors that it raises."""

from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.text.plain import MAX_BYTES

ENCRYPTED = "is encrypted: save a copy without the password"


class Saved(NamedTuple):
    data: bytes
    url: str = ""
    charset: str = ""


class Unreadable(UserError):
    """A document gives no text. The message continues a sentence that starts with its name."""


class NoText(Unreadable):
    """The document is a scan, an empty file, or a page that only its scripts would fill."""


class TooLarge(Unreadable):
    @classmethod
    def check(cls, size: int, limit: int = MAX_BYTES) -> None:
        if size > limit:
            raise cls(f"expands past the limit of {limit >> 20} MiB")
