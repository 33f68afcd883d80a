"""Splits a shell script into the simple commands that it would run.

Nothing is expanded. A script with a syntax error still gives every command that can be made out,
because a shell runs the lines before the error.
"""

import re
from dataclasses import dataclass, field

from ctxsieve.base.errors import UserError

MAX_NESTING = 50

_BLANKS = re.compile(r"(?:[ \t]|\\\n)+|#[^\n]*")
_REDIRECTION = re.compile(r"(?:\d{1,9}|&(?=>))?(<<<|<<-?|<[&>]?|>[>&|]?)(?!\()(?:[ \t]|\\\n)*")
_SEPARATOR = re.compile(r";;&?|;&|[;&|\n()]")
_ARITHMETIC = re.compile(r"\(\(((?:[^()'\"`;\n]|\([^()'\"`;\n]*+\))*+)\)\)")
_ARRAY_COMMENT = re.compile(r"(?<=[\s(])#[^\n]*")
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`?", re.DOTALL)
_SINGLE_QUOTED = re.compile(r"'([^']*)'?")
_C_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'?", re.DOTALL)
_C_CHARACTER = re.compile(r"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_PLAIN = re.compile(r"[^ \t\n;&|()<>\\'\"`$}]+|.", re.DOTALL)
_QUOTED_PLAIN = re.compile(r"[^\\\"`$]+|.", re.DOTALL)
_WORD_ENDS = " \t\n;&|()<>"
_KEYWORDS = frozenset(
    ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "coproc")
)


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    """Without quotes, redirections and leading keywords."""
    inputs: list[str] = field(default_factory=list)
    """Files redirected to its standard input."""
    documents: list[str] = field(default_factory=list)
    """Here-documents and here-strings."""


def split(script: str, depth: int = 0) -> list[Command]:
    """The commands of `script`, those inside substitutions included."""
    scanner = _Scanner(script, depth)
    scanner.commands()
    return [command for command in scanner.found if command.words or command.inputs]


class _Scanner:
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.unended = 0
        self.found: list[Command] = []
        self.awaited: list[tuple[Command, str, bool]] = []
        """Here-documents that start on the next line: owner, end pattern, and whether quoted."""

    def commands(self, *, nested: bool = False) -> None:
        """Read to the end of the text or, if `nested`, past the closing parenthesis."""
        self._descend()
        command = Command()
        cases = 0
        while self.at < len(self.text):
            if self._take(_BLANKS):
                continue
            if redirection := self._take(_REDIRECTION):
                self._redirect(command, redirection[1])
            elif arithmetic := self._take(_ARITHMETIC):
                self._substitutions(arithmetic[1])
            elif separator := self._take(_SEPARATOR):
                self.found.append(command)
                command = Command()
                if separator[0] == "\n":
                    self._documents()
                elif separator[0] == "(":
                    self.commands(nested=True)
                elif separator[0] == ")" and cases:
                    self.found.pop()  # it is a pattern
                elif separator[0] == ")" and nested:
                    break
            else:
                word = self._word()
                if not command.words and word in ("case", "esac"):
                    cases = max(0, cases + (1 if word == "case" else -1))
                if word in _KEYWORDS and _is_heading(command.words):
                    command.words.clear()
                else:
                    command.words.append(word)
        self.found.append(command)
        self.depth -= 1

    def _redirect(self, command: Command, operator: str) -> None:
        start = self.at
        target = self._word()
        if operator == "<<<":
            command.documents.append(target)
        elif operator.startswith("<<"):
            indent = "\t*" if operator == "<<-" else ""
            quoted = target != self.text[start : self.at]
            self.awaited.append((command, rf"(?m)^{indent}{re.escape(target)}$", quoted))
        elif operator in ("<", "<>"):
            command.inputs.append(target)

    def _documents(self) -> None:
        awaited, self.awaited = self.awaited, []
        for command, last_line, quoted in awaited:
            end = re.compile(last_line).search(self.text, self.at)
            if not end:
                # It may have been a shift, so what follows is read as commands.
                self.unended += 1
                _require(self.unended <= MAX_NESTING, "here-documents without an end")
                continue
            command.documents.append(self.text[self.at : end.start()])
            self.at = end.end()
            if not quoted:
                self._substitutions(command.documents[-1])

    def _word(self, ends: str = _WORD_ENDS) -> str:
        parts = []
        while self.at < len(self.text):
            if self.text.startswith(("<(", ">("), self.at):
                self.at += 2
                self.commands(nested=True)
            elif self.text.startswith("=(", self.at - 1) and self.at:
                self._enclosed(1, ")")  # the items of an array
            elif self.text[self.at] in ends:
                break
            elif ends == ")" and self._take(_ARRAY_COMMENT):
                continue
            elif escaped := self._take(_ESCAPED):
                parts.append(escaped[1].strip("\n"))
            elif quoted := self._take(_SINGLE_QUOTED):
                parts.append(quoted[1])
            elif quoted := self._take(_C_QUOTED):
                parts.append(_C_CHARACTER.sub(_c_character, quoted[1]))
            elif self.text.startswith(('"', '$"'), self.at):
                self.at = self.text.index('"', self.at) + 1
                parts.append(self._double_quoted())
            else:
                parts.append(self._expansion_or(_PLAIN))
        return "".join(parts)

    def _double_quoted(self) -> str:
        parts = []
        while self.at < len(self.text) and self.text[self.at] != '"':
            if escaped := self._take(_ESCAPED):
                parts.append(escaped[1].strip("\n") if escaped[1] in '$`"\\\n' else escaped[0])
            else:
                parts.append(self._expansion_or(_QUOTED_PLAIN))
        self.at += 1
        return "".join(parts)

    def _expansion_or(self, plain: re.Pattern[str]) -> str:
        """Pass one expansion, noting the commands in it, or else some `plain` text."""
        start = self.at
        if backticks := self._take(_BACKTICKS):
            self.found += split(re.sub(r"\\([$`\\])", r"\1", backticks[1]), self.depth)
        elif self.text.startswith("$(", start):
            self.at += 1
            if arithmetic := self._take(_ARITHMETIC):
                self._substitutions(arithmetic[1])
            else:
                self.at += 1
                self.commands(nested=True)
        elif self.text.startswith("${", start):
            self._enclosed(2, "}")
        else:
            self._take(plain)
        return self.text[start : self.at]

    def _enclosed(self, opening: int, closing: str) -> None:
        self.at += opening
        self._descend()
        self._word(ends=closing)
        self.at += 1
        self.depth -= 1

    def _substitutions(self, text: str) -> None:
        """Note the commands that expanding `text` runs."""
        scanner = _Scanner(text, self.depth)
        scanner._descend()
        while scanner.at < len(text):
            scanner._double_quoted()
        self.found += scanner.found

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _descend(self) -> None:
        self.depth += 1
        _require(self.depth <= MAX_NESTING, "levels of nesting")


def _is_heading(words: list[str]) -> bool:
    """Whether a keyword may follow `words`."""
    return words in ([], ["time"]) or (len(words) == 2 and words[0] in ("function", "for"))


def _require(within_limit: bool, what: str) -> None:
    if not within_limit:
        raise UserError(f"the command has over {MAX_NESTING} {what}: deny rules cannot be checked")


def _c_character(escape: re.Match[str]) -> str:
    if escape[3]:
        return {"n": "\n", "t": "\t"}.get(escape[3], escape[3])
    return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
