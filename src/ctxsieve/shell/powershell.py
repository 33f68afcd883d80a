"""Reads enough of PowerShell to see which commands a script runs."""

# Its escape character is the backtick, a backslash separates folders, and braces hold commands.
_AS_POSIX = str.maketrans({"`": "\\", "\\": "/", "{": "(", "}": ")"})
_ALIASES = {
    "clear-content": "clc",
    "copy-item": "cp copy cpi",
    "get-childitem": "ls dir gci",
    "get-content": "cat type gc",
    "get-process": "ps gps",
    "invoke-command": "icm",
    "invoke-expression": "iex",
    "invoke-restmethod": "irm",
    "invoke-webrequest": "iwr",
    "move-item": "mv move mi",
    "new-item": "ni",
    "remove-item": "rm del erase rd ri rmdir",
    "rename-item": "ren rni",
    "select-string": "sls",
    "set-location": "cd chdir sl",
    "start-process": "start saps",
    "stop-process": "kill spps",
}
_CMDLETS = {alias: cmdlet for cmdlet, aliases in _ALIASES.items() for alias in aliases.split()}


def is_powershell(program: str) -> bool:
    return canonical(program) in ("pwsh", "powershell")


def script_in(arguments: list[str]) -> str:
    """Return all that follows `-Command`, which may be cut short to `-c`."""
    for at, word in enumerate(arguments):
        if len(word) > 1 and "-command".startswith(word.lower()):
            return " ".join(arguments[at + 1 :])
    return ""


def as_posix(script: str) -> str:
    """Respell `script`, so that the reader of POSIX scripts splits it into the right commands."""
    return script.translate(_AS_POSIX)


def canonical(line: str) -> str:
    """Spell a command in lower case, and with the cmdlet in place of its alias."""
    program, space, arguments = line.lower().partition(" ")
    program = program.removesuffix(".exe")
    return _CMDLETS.get(program, program) + space + arguments
