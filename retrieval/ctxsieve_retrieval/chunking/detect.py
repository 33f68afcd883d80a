"""Chooses a chunker by the file name, else by the look of the text."""

import re
from collections.abc import Callable, Iterator

from ctxsieve_retrieval.chunking import code, diff, json, log, markdown, plain, stanza, table, yaml
from ctxsieve_retrieval.chunking.cuts import Cut
from ctxsieve_retrieval.config import Chunking

Chunker = Callable[[bytes, Chunking], Iterator[Cut]]

_SAMPLE = 8192
_LONG_SENTENCE_BYTES = 400
_EXTENSIONS: dict[Chunker, str] = {
    markdown.cuts: "md mdx markdown rst pdf docx docm xlsx xlsm ipynb",
    json.cuts: "json jsonl ndjson",
    diff.cuts: "diff patch",
    yaml.cuts: "yaml yml",
    code.cuts: "py pyi js jsx mjs cjs ts tsx vue go rs java kt kts scala groovy c h cc cpp hpp cs"
    " rb php pl pm sh bash swift dart lua zig ex exs sql",
}
_PAGES = ("html", "htm", "xhtml")  # They are stored as Markdown, unless they are templates.
_BY_EXTENSION = {end: chunker for chunker, ends in _EXTENSIONS.items() for end in ends.split()}

_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*"|\[\s*(?:"|[\d.]+\s*,\s*\d))')
_DIFF = re.compile(rb"(?:.*\n){0,3}?(?:commit [0-9a-f]{7}|diff -|--- .*\n\+\+\+ )")
_MANUAL_PAGE = re.compile(rb"\s*\S+\(\d\w*\)   ")
_MARKUP = re.compile(rb"(?:\A|\n\n)#{1,4} \S.*\n(?!#)|\n```")
_UNDERLINED = re.compile(rb"(?:\A|\n\n)\w[^\n]{0,80}+\n(?:={3,}|-{3,})\n")
_CODE_LINE = re.compile(
    rb"^[ \t]*+(?:(?:def|class|import|from|fn|pub|func|function|const|let|var|return|if|for|use"
    rb"|package|public|private|#include)\b|\w[\w.]* [-+*|:]?= |@\w|\w[\w.]*\(.*\)$|.*[;{}]$)",
    re.MULTILINE,
)
_YAML_LINE = re.compile(rb"^ *(?:- |#|---|[^\s:]+:(?: |$))", re.MULTILINE)
_FIELD = re.compile(rb"^[A-Z][a-z][\w -]{0,30}: ", re.MULTILINE)
_LOG_LINE = re.compile(rb"\d\d:\d\d:\d\d|\.\w+[:(]\d+|\b(?:INFO|WARN|ERROR|PASS|FAIL)")
_SENTENCE_END = re.compile(rb"[a-z)\x80-\xbf][.?!](?:  ?[A-Z\xc0-\xff]|\n)|\xe3\x80\x82")


def chunker_for(text: bytes, name: str) -> Chunker:
    extension, sample = name.rpartition(".")[2].lower(), text[:_SAMPLE]
    if known := _BY_EXTENSION.get(extension):
        return known
    if extension in _PAGES and not sample.lstrip().startswith((b"<", b"{")):
        return markdown.cuts
    lines = sum(1 for line in sample.split(b"\n") if line.strip()) or 1

    def share(pattern: re.Pattern[bytes]) -> float:
        return len(pattern.findall(sample)) / lines

    if _JSON.match(sample):
        return json.cuts
    if _DIFF.match(sample):
        return diff.cuts
    if _MANUAL_PAGE.match(sample):
        return plain.cuts
    if table.header_row(sample) is not None:
        return table.cuts
    if (key := _FIELD.match(sample)) and b"\n\n" + key[0] in sample and share(_FIELD) > 0.3:
        return stanza.cuts
    if share(_YAML_LINE) > 0.8 and b"\n  " in sample:
        return yaml.cuts
    if share(_LOG_LINE) > 0.15:
        return log.cuts
    if b"\n```" not in sample and share(_CODE_LINE) > 0.2:
        return code.cuts
    if _MARKUP.search(sample):
        return markdown.cuts
    middle = text[len(text) // 2 :][:_SAMPLE]  # A build log often opens with notices in prose.
    if len(_SENTENCE_END.findall(sample + middle)) * _LONG_SENTENCE_BYTES < len(sample + middle):
        return log.cuts
    has_markup = _UNDERLINED.search(sample) or _MARKUP.search(middle)
    return markdown.cuts if has_markup else plain.cuts
