"""Masks well-known credentials before text reaches the disk."""

import re

_URL_PASSWORD = re.compile(rb"(://[^\s:/@]*:)[^\s/@]+@")


def mask(text: bytes) -> bytes:
    """`text` with each credential replaced, and with as many lines as before."""
    return _URL_PASSWORD.sub(rb"\1[masked]@", text)
