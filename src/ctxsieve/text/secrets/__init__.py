"""Masks credentials, and text marked as private, before either reaches the disk.

Each module here finds one kind of secret and gives its place. A pattern scans quickly only from a
literal start, and compiling one takes longer than a hook's other work. So each pattern starts with
a literal, and is compiled only for a text that holds it.
"""

import os
import re
from _blake2 import blake2b  # what hashlib offers, without making every hook load OpenSSL

from ctxsieve.text.secrets import commands, files, named, private, tokens
from ctxsieve.text.secrets.spans import replaced
from ctxsieve.text.secrets.values import MARK

MASKING_NOTE = (
    "[masked:TAG] hides a credential here only: never write it back. "
    "Compare tags only within one output."
)

_TAG_BYTES = 5  # so that no two of a text's secrets share a tag by chance
# Without this key, which is never stored, a tag cannot confirm a guess at the secret.
_TAG_KEY = os.urandom(16)
_LONGEST_SECRET = 16_384  # an 8192-bit RSA key is 6,400 B, before indentation or log prefixes


def mask(text: bytes) -> bytes:
    """`text` with each secret replaced, and with as many lines as before."""
    text = private.without_private(text)
    lowered = text.lower()
    finders = (tokens.find, named.find, commands.find, files.find)
    return replaced(text, (span for find in finders for span in find(text, lowered)), marker)


def marker(secret: bytes) -> bytes:
    return b"%s:%s]" % (MARK, tag_of(secret).encode())


def tag_of(secret: bytes) -> str:
    return blake2b(secret, key=_TAG_KEY, digest_size=_TAG_BYTES).hexdigest()


def masking_note(reply: str) -> str:
    """What to tell the reader of `reply`. Nothing if it shows no tag."""
    return MASKING_NOTE if f"{MARK.decode()}:" in reply else ""


def untagged(text: str) -> str:
    """For comparing texts that different processes have masked, since each has its own tags."""
    return re.sub(r"(?<=\[masked):[0-9a-f]+(?=\])", "", text) if MARK.decode() in text else text


def unfinished(text: bytes) -> int:
    """Where to cut `text`, of which more is to come, so that no secret is parted from its sign."""
    floor = max(0, len(text) - _LONGEST_SECRET)
    starts = (text.rfind(sign, floor) for sign in (b"-----BEGIN", *files.OPENINGS))
    end = min((start for start in starts if start >= 0), default=len(text) - 1)
    cuts = (text.rfind(separator, 0, end) + 1 for separator in (b"\n", b"\r", b",", b" ", b'"'))
    return min(next((cut for cut in cuts if cut > 1), end), private.recent_opening(text))
