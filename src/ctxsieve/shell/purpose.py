"""What a shell command is for, judged by its programs. A wrong guess here refuses nothing."""

import re

Stage = list[str]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READERS = _words(
    "cat bat tac nl less more head tail sed awk gawk grep egrep fgrep rg ag ack jq yq cut sort uniq"
    " wc column diff comm xxd od hexdump zcat zgrep man ls find fd tree"
)
_PROBES = _words("which command type test [ [[ stat pgrep cmp")
_READING_VERBS = _words("diff show blame grep view status cat-file ls-files range-diff")
_RUNNERS = _words("xargs ssh docker kubectl sudo timeout bash sh zsh")
_LEADING = _words("! { if then elif else do while time env nice")
_SCENERY = _words("cd echo export source . set } fi done for")
_NOT_A_RUN = ("--help", "--version", "--collect-only", "--dry-run", "--list")
_QUOTED = r"""'[^']*+'|"(?:[^"\\]|\\.)*+"|\\."""
_TOKEN = rf"""(?s)(?:{_QUOTED}|[<>]&|&>|[^\s;&|()])++|\|\||&&|\|&|[;&|()\n]"""
_DOCUMENT = r"""(?s)<<-?\s*['"]?(\w+)['"]?([^\n]*+)\n.*?(?:\n\s*\1(?=\n|\Z)|\Z)"""


def pipelines(command: str) -> list[list[Stage]]:
    """Each pipeline as the words of its stages, less keywords and assignments before a program."""
    if "<<" in command:
        command = re.sub(_DOCUMENT, r"<<\1\2", command)
    is_simple = not any(mark in command for mark in "'\"\\;&|()\n")  # saves compiling a pattern
    found: list[list[Stage]] = [[[]]]
    for token in command.split() if is_simple else re.findall(_TOKEN, command):
        stage = found[-1][-1]
        if token in ("|", "|&"):
            found[-1].append([])
        elif token in ("||", "&&", ";", "&", "(", ")", "\n"):
            found.append([[]])
        elif stage:
            stage.append(token.strip("'\""))
        elif token not in _LEADING and "=" not in token and token.strip("\\\n"):
            stage.append(token.strip("'\"").rpartition("/")[2])
    return [stages for pipeline in found if (stages := list(filter(None, pipeline)))]


def asks_to_read(command: str) -> bool:
    """Whether any of its output is a file, a diff or what a filter has let through."""
    for stages in pipelines(command):
        while len(stages) > 1 and (stages[-1] == ["cat"] or stages[-1][0] == "tee"):
            stages.pop()
        if _reads(stages[-1]):
            return True
    return False


def job(command: str, *, failed: bool) -> str:
    """What the command tries, without options, so that a later success can be matched to it.

    A success proves each step of a chain, and a failure stands until its last step succeeds.
    Nothing for a mere look around, and for a success that a pipe or `||` may have faked.
    """
    work = [
        stages
        for stages in pipelines(command)
        if stages[0][0] not in _SCENERY | _PROBES
        and not _reads(stages[0])
        and not _writes(stages[0])
    ]
    if not work or any(option in command for option in _NOT_A_RUN):
        return ""
    if not failed and ("||" in command or ";" in command or len(work[-1]) > 1):
        return ""
    return " && ".join(" ".join(_operands(stages[0])) for stages in work[-1 if failed else 0 :])


def _operands(stage: Stage) -> Stage:
    if stage[0].startswith("python") and stage[1:2] == ["-m"]:
        stage = stage[2:]
    redirected = next((at for at, word in enumerate(stage) if ">" in word[:2]), None)
    return [word for word in stage[:redirected] if not word.startswith("-")]


def _writes(stage: Stage) -> bool:
    return stage[0] in _READERS and (_is_redirected(stage) or stage[:2] == ["sed", "-i"])


def _is_redirected(stage: Stage) -> bool:
    return any(word.startswith((">", "1>", "&>")) and word != ">&2" for word in stage)


def _reads(stage: Stage) -> bool:
    program, *words = stage
    if _is_redirected(stage) or _writes(stage):
        return False
    if program in _RUNNERS:
        return any(word.partition(" ")[0] in _READERS for word in words)
    if program in ("git", "gh", "hg", "jj", "svn"):
        chosen = any(word[:2] in ("-p", "-L", "-n") or word[1:].isdigit() for word in words)
        return bool(_READING_VERBS.intersection(words[:4])) or ("log" in words and chosen)
    return program in _READERS or "--help" in words
