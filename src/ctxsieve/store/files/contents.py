"""Reads the text that is stored for a file."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.store.files import skips
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.watches import Watch, printable
from ctxsieve.text import plain
from ctxsieve.text.encoding import NotText

_TEMPLATE_SYNTAX = re.compile(rb"\{%|<%|<\?php|\sth:\w+=|\s\*ng[A-Z]|\sv-(?:if|for)=")
_EXAMPLE = re.compile(rb"<(pre|code)\b.*?(?:</\1|\Z)", re.IGNORECASE | re.DOTALL)
_SCRIPT = re.compile(rb"<script\b[^<>]*>(.*?)(?:</script>|\Z)", re.IGNORECASE | re.DOTALL)
_WRITTEN_LINE = 200  # A longer line of script comes from a generator.


class LeftOut(UserError):
    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class File(NamedTuple):
    path: str
    watch: Watch

    @property
    def name(self) -> str:
        """The path within the project, or else within the indexed folder, or else the bare name."""
        for top in (self.watch.place.root, self.watch.path):
            if self.path.startswith(folder := os.path.join(top, "")):
                return printable(self.path.removeprefix(folder))
        return printable(os.path.basename(self.path))

    def read(self) -> plain.Text:
        """Return the text to store, or raise `LeftOut` if there is none."""
        try:
            text = self._text()
        except NotText as error:
            raise LeftOut(Reason.BINARY, str(error)) from error
        except (UserError, OSError) as error:
            raise LeftOut(Reason.UNREADABLE, str(error)) from error
        if not text.content or text.content.isspace():
            raise LeftOut(Reason.BLANK, f"{self.path} is blank")
        selection = self.watch.selection
        if selection and not text.encoding and not skips.is_named_as_output(self.path):
            raise LeftOut(Reason.BINARY, f"{self.path} looks binary")
        if selection and not selection.include and skips.is_generated(self.path, text.content):
            raise LeftOut(Reason.GENERATED, f"{self.path} is generated")
        return text

    def _text(self) -> plain.Text:
        path, watch = Path(self.path), self.watch
        is_html = documents.format_of(path) is documents.HTML
        if not (is_html and (watch.selection or watch.keeps_markup)):
            return documents.read_text(path)
        # In a repository, a template, a program or an application's empty shell is source code.
        source = plain.read_file(path)
        try:
            is_source = watch.keeps_markup or _is_source_code(source.content)
            return source if is_source else documents.read_text(path)
        except documents.NoText:
            return source


def _is_source_code(html: bytes) -> bool:
    """Tell whether a page has template syntax outside its examples, or is mostly written script."""
    if _TEMPLATE_SYNTAX.search(html) and _TEMPLATE_SYNTAX.search(_EXAMPLE.sub(b"", html)):
        return True
    lines = b"\n".join(_SCRIPT.findall(html)).splitlines()
    return 2 * sum(len(line) for line in lines if len(line) < _WRITTEN_LINE) > len(html)
