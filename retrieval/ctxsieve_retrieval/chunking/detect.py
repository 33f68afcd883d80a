"""Chooses a chunker by the file name, else by the look of the text."""

import re
from collections.abc import Callable, Iterator

from ctxsieve_retrieval.chunking import diff, json, log, markdown, outline, stanza, table
from ctxsieve_retrieval.chunking.cuts import Cut
from ctxsieve_retrieval.config import Chunking

Chunker = Callable[[bytes, Chunking], Iterator[Cut]]

_SAMPLE = 8192
_EXTENSIONS: dict[Chunker, str] = {
    markdown.cuts: "md mdx markdown rst",
    json.cuts: "json jsonl ndjson",
    diff.cuts: "diff patch",
    outline.yaml_cuts: "yaml yml",
    outline.code_cuts: "py js jsx mjs ts tsx go rs java kt c h cc cpp cs rb php pl sh swift ex sql",
}
_BY_EXTENSION = {end: chunker for chunker, ends in _EXTENSIONS.items() for end in ends.split()}

_JSON = re.compile(rb'\s*(?:\[\s*)*(?:\{\s*"|\[\s*(?:"|[\d.]+\s*,\s*\d))')
_DIFF = re.compile(rb"(?:.*\n){0,3}?(?:commit [0-9a-f]{7}|diff -|--- .*\n\+\+\+ )")
_HEADING = re.compile(rb"(?:\A|\n\n)#{1,4} \S.*\n(?!#)|\n```")
_CODE_LINE = re.compile(
    rb"^[ \t]*+(?:(?:def|class|import|from|fn|pub|func|function|const|let|var|return|if|for|use"
    rb"|package|public|private|#include)\b|\w[\w.]* [-+*|:]?= |@\w|\w[\w.]*\(.*\)$|.*[;{}]$)",
    re.MULTILINE,
)
_YAML_LINE = re.compile(rb"^ *(?:- |#|---|[^\s:]+:(?: |$))", re.MULTILINE)
_FIELD = re.compile(rb"^[A-Z][a-z][\w -]{0,30}: ", re.MULTILINE)
_LOG_LINE = re.compile(rb"\d\d:\d\d:\d\d|\.\w+[:(]\d+|\b(?:INFO|WARN|ERROR|PASS|FAIL)")
_SENTENCE_END = re.compile(rb"[a-z)\x80-\xbf][.?!](?: [A-Z\xc0-\xff]|\n)|\xe3\x80\x82")


def chunker_for(text: bytes, name: str) -> Chunker:
    if known := _BY_EXTENSION.get(name.rpartition(".")[2].lower()):
        return known
    sample = text[:_SAMPLE]
    lines = sum(1 for line in sample.split(b"\n") if line.strip()) or 1

    def share(pattern: re.Pattern[bytes]) -> float:
        return len(pattern.findall(sample)) / lines

    if _JSON.match(sample):
        return json.cuts
    if _DIFF.match(sample):
        return diff.cuts
    if table.header_row(sample) is not None:
        return table.cuts
    if (key := _FIELD.match(sample)) and b"\n\n" + key[0] in sample and share(_FIELD) > 0.3:
        return stanza.cuts
    if share(_YAML_LINE) > 0.8 and b"\n  " in sample:
        return outline.yaml_cuts
    if share(_LOG_LINE) > 0.15:
        return log.cuts
    if b"\n```" not in sample and share(_CODE_LINE) > 0.2:
        return outline.code_cuts
    if _HEADING.search(sample) or len(_SENTENCE_END.findall(sample)) * 400 > len(sample):
        return markdown.cuts
    return log.cuts
