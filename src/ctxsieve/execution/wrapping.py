"""Makes a whole program of a snippet, with the statements that set the file's variables.

What goes before the code stays on its first line, so that errors give the right line number.
"""

import re

_ES_MODULE = re.compile(
    r"""(?m)(?:^|;)[ \t]*(?:import(?:\s+[\w$]|\s*[{*"'])|export\s)|\bimport\.meta\b"""
)
_REQUIRE = (
    "import {createRequire as _require} from 'module';"
    "globalThis.require ??= _require(process.cwd() + '/');"
)
_POWERSHELL_OUTPUT = "[Console]::OutputEncoding = [Text.UTF8Encoding]::new();"
_POWERSHELL_EXIT = "if (-not $?) { exit $(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 }) }"


def is_es_module(code: str) -> bool:
    return bool(_ES_MODULE.search(code))


def plain(code: str, variables: str) -> str:
    return variables + code


def python(code: str, variables: str) -> str:
    # A compound statement cannot follow a semicolon, so here the variables cost one line.
    futures, body = _split(r"(?s)(?:.*\bfrom __future__ import [^\n]*\n)?", code)
    return f"{futures}{variables}\n{body}" if variables else code


def javascript(code: str, variables: str) -> str:
    code = re.sub(r"^#!", "//", code)
    if is_es_module(code):
        return _REQUIRE + variables + code
    return f"{variables}(async () => {{{code}\n}})();"


def php(code: str, variables: str) -> str:
    opening, body = _split(r"\s*(?:<\?php\s)?(?:\s*declare\s*\(.*?\);)?", code)
    return f"{'' if '<?php' in opening else '<?php '}{opening}{variables}{body}"


def go(code: str, variables: str) -> str:
    clause, body = _split(r"(?:(?:\s|//.*+)*+package\s+\w+)?", code)
    if not clause:
        imports, body = _split(r'(?:\s*import\s*(?:\([^)]*\)|[\w.]*\s*"[^"]*"))*', code)
        if not re.search(r"\bfunc\s+main\s*\(", body):
            body = f"func main() {{{body}\n}}"
        clause, body = "package main", f";{imports};{body}" if imports else f";{body}"
        for package, member in (("fmt", "Sprint"), ("os", "Args")):
            if f'"{package}"' not in imports:
                # Go refuses an import that nothing uses.
                body = f';import "{package}"{body}\nvar _ = {package}.{member}'
    return f'{clause};import _os "os"{body}\n{variables}' if variables else clause + body


def rust(code: str, variables: str) -> str:
    if main := re.search(r"\bfn\s+main\s*\([^{]*\{", code):
        return code[: main.end()] + variables + code[main.end() :]
    return f"use std::fs; fn main() {{{variables}{code}\n}}"


def csharp(code: str, variables: str) -> str:
    usings, body = _split(r"(?:\s*(?:using\s+[\w.= ]+;|(?:#|//).*\n))*", code)
    return usings + variables + body


def powershell(code: str, variables: str) -> str:
    # `using` and `param` must come first. Left alone, a script ends well though its last command
    # has failed, and on Windows prints in the console's code page.
    opening, body = _split(
        r"(?i)(?:\s*(?:using\s.*\n|#.*\n|param\s*\((?:[^()]|\([^()]*\))*\)))*", code
    )
    return f"{opening}{_POWERSHELL_OUTPUT}{variables}{body}\n\n{_POWERSHELL_EXIT}"


def _split(start: str, code: str) -> tuple[str, str]:
    match = re.match(start, code)
    return (match[0], code[match.end() :]) if match else ("", code)
