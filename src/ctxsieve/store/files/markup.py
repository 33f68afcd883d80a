"""Tells an HTML file that is source code from one that is a page to read."""

import re

_TEMPLATE_SYNTAX = re.compile(rb"\{%|<%|<\?php|\sth:\w+=|\s\*ng[A-Z]|\sv-(?:if|for)=")
_EXAMPLE = re.compile(rb"<(pre|code)\b.*?(?:</\1|\Z)", re.IGNORECASE | re.DOTALL)
_SCRIPT = re.compile(rb"<script\b[^<>]*>(.*?)(?:</script>|\Z)", re.IGNORECASE | re.DOTALL)
_WRITTEN_LINE = 200  # bytes; a longer line is a generator's


def is_source(html: bytes) -> bool:
    return _is_template(html) or _is_program(html)


def _is_template(html: bytes) -> bool:
    """A page about templates has their syntax only in its examples."""
    return bool(_TEMPLATE_SYNTAX.search(html) and _TEMPLATE_SYNTAX.search(_EXAMPLE.sub(b"", html)))


def _is_program(html: bytes) -> bool:
    """Whether most of it is script that people wrote. Less can be just the frame of a site."""
    lines = b"\n".join(_SCRIPT.findall(html)).splitlines()
    return 2 * sum(len(line) for line in lines if len(line) < _WRITTEN_LINE) > len(html)
