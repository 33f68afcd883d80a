"""Finds the files that a command names to read or write. Others that it opens are not seen."""

from ctxsieve.shell.purpose import words_of
from ctxsieve.shell.syntax import Command

_PRINTERS = words_of(
    "cat zcat bat tac nl head tail less more cut sort uniq paste diff comm cmp column rev fold wc"
    " strings od xxd hexdump base64 cp mv source . get-content select-string copy-item move-item"
)
_FILTERS = words_of("grep egrep fgrep rg ag sed awk gawk jq yq")  # Their first operand is no file.
_CHANGERS = words_of("tee touch rm mv truncate remove-item move-item set-content")


def files_read(command: Command) -> list[str]:
    program, operands = _parts(command)
    if program in _FILTERS:
        return command.inputs + operands[1:]
    return command.inputs + (operands if program in _PRINTERS else [])


def files_written(command: Command) -> list[str]:
    program, operands = _parts(command)
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in command.words):
        changed = operands[1:]
    elif program in ("cp", "copy-item"):
        changed = operands[-1:]
    else:
        changed = operands if program in _CHANGERS else []
    return [*command.outputs, *changed]


def _parts(command: Command) -> tuple[str, list[str]]:
    program, *arguments = command.words or [""]
    return program.lower(), [word for word in arguments if not word.startswith("-")]
