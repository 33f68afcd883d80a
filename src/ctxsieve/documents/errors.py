"""Why a document gives no text. Each message continues a sentence that starts with its name."""

from ctxsieve.base.errors import UserError


class Unreadable(UserError):
    """Damaged, encrypted, too large or without text."""


class Encrypted(Unreadable):
    def __init__(self, message: str = "is encrypted: save a copy without the password") -> None:
        super().__init__(message)


class NoText(Unreadable):
    """A scan, an empty file, or a page that only its scripts would fill."""


class TooLarge(Unreadable):
    @classmethod
    def check(cls, size: int, limit: int) -> None:
        if size > limit:
            raise cls(f"expands past the limit of {limit >> 20} MiB")
