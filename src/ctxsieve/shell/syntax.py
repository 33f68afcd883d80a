"""Splits a shell script into the simple commands that it would run.

Nothing is expanded. A script with a syntax error still gives every command that can be made out,
because a shell runs the lines before the error.

Hooks read every command that an agent runs, and compiling a pattern takes longer than reading one.
So each pattern is compiled only when the character that starts it turns up.
"""

import re
from typing import NamedTuple

from ctxsieve.base.errors import UserError

MAX_NESTING = 50

_REDIRECTION = r"(\d{1,9}|&(?=>))?(<<<|<<-?|<[&>]?|>[>&|]?)(?!\()(?:[ \t]|\\\n)*"
_SEPARATORS = (";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|", "\n", "(", ")")
_ARITHMETIC = r"\(\(((?:[^()'\"`;\n]|\([^()'\"`;\n]*+\))*+)\)\)"
_BACKTICKS = r"(?s)`((?:[^`\\]|\\.)*+)`?"
_C_QUOTED = r"(?s)\$'((?:[^'\\]|\\.)*+)'?"
_C_CHARACTER = r"(?s)\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|(.))"
_PLAIN = r"(?s)[^ \t\n;&|()<>\\'\"`$}]+|."
_WORD_ENDS = " \t\n;&|()<>"
_KEYWORDS = frozenset(
    ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "coproc")
)


class TooComplex(UserError):
    """The script is past one of the limits that keep reading it quick."""

    def __init__(self, limit: int, what: str) -> None:
        super().__init__(f"the command has over {limit} {what}: deny rules cannot be checked")


class Command(NamedTuple):
    words: list[str]
    """Quotes, redirections and keywords are taken out. After a `)` or `done` there are no words."""
    keywords: list[str]
    """These lead up to the command, as `if` and `!` do."""
    inputs: list[str]
    """These files are redirected to its standard input."""
    outputs: dict[str, str]
    """It is redirected to these files. Each has its descriptor: "1", "2", or "&" for both."""
    documents: list[str]
    """These are its here-documents and here-strings."""
    ending: str = ""
    """This operator follows it, and may be `&&`, `|` or a line end, for example."""
    substituted: bool = False
    """Whether it stands inside another command, as in `$(...)`."""


def split(script: str) -> list[Command]:
    """List the commands of `script` in the order that they start, also those in substitutions."""
    found: list[Command] = []
    _Scanner(script, found).commands()
    return found


class _Scanner:
    def __init__(self, text: str, found: list[Command], depth: int = 0) -> None:
        """A `depth` above 0 is for text within a command, whose own commands are substituted."""
        self.text, self.found, self.depth = text, found, depth
        self.substituted = depth > 0
        self.at = 0
        self.unended = 0
        self.awaited: list[tuple[Command, str, bool]] = []
        """For each awaited here-document, we keep its command, its end and whether it is quoted."""

    def commands(self, *, nested: bool = False) -> None:
        """Read to the end of the text or, if `nested`, past the closing parenthesis."""
        self._descend()
        command = Command([], [], [], {}, [])
        open_cases = 0
        while character := self._peek():
            if character in " \t" or self._is_at("\\\n"):
                self.at += 2 if character == "\\" else 1
            elif character == "#":
                self._up_to("\n")
            elif self._redirection(command) or self._arithmetic():
                continue
            elif character in ";&|\n()":
                ending = next(filter(self._is_at, _SEPARATORS))
                self.at += len(ending)
                if not (ending == ")" and open_cases):  # In a `case`, the words were a pattern.
                    self._finish(command, ending)
                command = Command([], [], [], {}, [])
                if ending == "\n":
                    self._documents()
                elif ending == "(":
                    self.commands(nested=True)
                    command.keywords.append(")")
                elif ending == ")" and nested and not open_cases:
                    break
            else:
                word = self._word()
                if not command.words and word in ("case", "esac"):
                    open_cases = max(0, open_cases + (1 if word == "case" else -1))
                if word in _KEYWORDS and _is_heading(command.words):
                    command.words.clear()
                    command.keywords.append(word)
                else:
                    command.words.append(word)
        self._finish(command, "")
        self.depth -= 1

    def _finish(self, command: Command, ending: str) -> None:
        if any(command):
            self.found.append(command._replace(ending=ending, substituted=self.substituted))

    def _redirection(self, command: Command) -> bool:
        if not self._peek(12).lstrip("0123456789&").startswith(("<", ">")):
            return False
        if not (redirection := self._take(_REDIRECTION)):
            return False
        descriptor, operator = redirection.groups()
        target = self._word()
        if operator == "<<<":
            command.documents.append(target)
        elif operator.startswith("<<"):
            indent = "\t*" if operator == "<<-" else ""
            quoted = target != self.text[redirection.end() : self.at]
            self.awaited.append((command, rf"(?m)^{indent}{re.escape(target)}$", quoted))
        elif operator in ("<", "<>"):
            command.inputs.append(target)
        elif not (operator.endswith("&") and (target.isdigit() or target == "-")):
            command.outputs[target] = descriptor or "1"
        return True

    def _documents(self) -> None:
        awaited, self.awaited = self.awaited, []
        for command, last_line, quoted in awaited:
            end = re.compile(last_line).search(self.text, self.at)
            if not end:
                # The `<<` may have been a bit shift, so what follows is read as commands.
                self.unended += 1
                if self.unended > MAX_NESTING:
                    raise TooComplex(MAX_NESTING, "here-documents without an end")
                continue
            command.documents.append(self.text[self.at : end.start()])
            self.at = end.end()
            if not quoted:
                self._expansions_in(command.documents[-1])

    def _word(self, ends: str = _WORD_ENDS) -> str:
        parts = []
        while character := self._peek():
            if self._is_at("<(", ">("):
                self._substitution()
            elif character == "(" and self.text.endswith("=", 0, self.at):
                self._enclosed("(", ")")  # These are the items of an array.
            elif character in ends:
                break
            elif character == "#" and ends == ")" and self.text[self.at - 1] in " \t\n(":
                self._up_to("\n")  # An array may have a comment among its items.
            elif character == "\\":
                parts.append(self._escaped())
            elif character == "'":
                self.at += 1
                parts.append(self._up_to("'"))
                self.at += 1
            elif self._is_at("$'") and (quoted := self._take(_C_QUOTED)):
                parts.append(re.sub(_C_CHARACTER, _c_character, quoted[1]))
            elif self._is_at('"', '$"'):
                self.at = self.text.index('"', self.at) + 1
                parts.append(self._double_quoted())
            else:
                parts.append(self._expansion_or_plain())
        return "".join(parts)

    def _double_quoted(self) -> str:
        parts = []
        while self._peek() not in ('"', ""):
            is_escape = self._is_at("\\$", "\\`", '\\"', "\\\\", "\\\n")
            parts.append(self._escaped() if is_escape else self._expansion_or_plain())
        self.at += 1
        return "".join(parts)

    def _escaped(self) -> str:
        self.at += 2
        return self.text[self.at - 1 : self.at].strip("\n")

    def _expansion_or_plain(self) -> str:
        """Pass one expansion, noting the commands in it, or else some plain text."""
        start = self.at
        if self._is_at("`") and (backticks := self._take(_BACKTICKS)):
            script = re.sub(r"\\([$`\\])", r"\1", backticks[1])
            _Scanner(script, self.found, self.depth).commands()
        elif self._is_at("${"):
            self._enclosed("${", "}")
        elif not self._is_at("$("):
            self._take(_PLAIN)
        elif not self._arithmetic(after="$"):
            self._substitution()
        return self.text[start : self.at]

    def _substitution(self) -> None:
        """Pass `$(...)`, `<(...)` or `>(...)`."""
        self.at += 2
        outer, self.substituted = self.substituted, True
        self.commands(nested=True)
        self.substituted = outer

    def _arithmetic(self, after: str = "") -> bool:
        found = self._is_at(f"{after}((") and self._take(re.escape(after) + _ARITHMETIC)
        if found:
            self._expansions_in(found[1])
        return bool(found)

    def _enclosed(self, opening: str, closing: str) -> None:
        self.at += len(opening)
        self._descend()
        self._word(ends=closing)
        self.at += len(closing)
        self.depth -= 1

    def _expansions_in(self, text: str) -> None:
        """Note the commands that expanding `text` runs."""
        if "$(" in text or "`" in text:
            scanner = _Scanner(text, self.found, self.depth)
            scanner._descend()
            while scanner._peek():
                scanner._double_quoted()

    def _peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def _is_at(self, *texts: str) -> bool:
        return self.text.startswith(texts, self.at)

    def _up_to(self, character: str) -> str:
        start, end = self.at, self.text.find(character, self.at)
        self.at = len(self.text) if end < 0 else end
        return self.text[start : self.at]

    def _take(self, pattern: str) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.text, self.at):
            self.at = match.end()
        return match

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooComplex(MAX_NESTING, "levels of nesting")


def _is_heading(words: list[str]) -> bool:
    """Whether a keyword may follow `words`."""
    return words in ([], ["time"]) or (len(words) == 2 and words[0] in ("function", "for"))


def _c_character(escape: re.Match[str]) -> str:
    if escape[3]:
        return {"n": "\n", "t": "\t"}.get(escape[3], escape[3])
    return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8))
