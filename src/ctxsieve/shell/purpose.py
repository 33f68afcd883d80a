"""What a shell command is for, judged by its programs. A wrong guess here refuses nothing."""

from ctxsieve.shell.invocations import bare
from ctxsieve.shell.syntax import Command, TooIntricate, split

PIPES = ("|", "|&")


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


_READERS = words_of(
    "cat bat tac nl less more head tail sed awk gawk grep egrep fgrep rg ag ack jq yq cut sort uniq"
    " wc column diff comm xxd od hexdump zcat zgrep man ls find fd tree"
    " get-content gc get-childitem gci dir select-string sls select-object select"
)
_VERSION_CONTROL = words_of("git gh hg jj svn")
_READING_VERBS = words_of("diff show blame grep view status cat-file ls-files range-diff")
_RUNNERS = words_of("ssh docker kubectl bash sh zsh")
_PACKAGERS = words_of(
    "pip pip3 uv poetry conda npm pnpm yarn bun nvm pyenv cargo gem bundle apt apt-get brew"
)
_PACKAGE_VERBS = words_of("install uninstall add remove sync venv activate use ci")


def pipelines(script: str) -> list[list[Command]]:
    """The script's own pipelines, without what is substituted in them."""
    try:
        commands = split(script)
    except TooIntricate:
        return []
    found: list[list[Command]] = []
    for command in commands:
        if command.substituted:
            continue
        if not found or found[-1][-1].ending not in PIPES:
            found.append([])
        found[-1].append(command)
    return found


def asks_to_read(script: str) -> bool:
    """Whether any of its output is a file, a diff or what a filter has let through."""
    for stages in pipelines(script):
        while len(stages) > 1 and _passes_all_on(bare(stages[-1])):
            stages.pop()
        if _reads(stages[-1]):
            return True
    return False


def handles_text(words: list[str]) -> bool:
    """Whether the command only shows, filters or edits text."""
    program = words[0].lower()
    if program in _RUNNERS:
        return any(word.partition(" ")[0] in _READERS for word in words[1:])
    if program in _VERSION_CONTROL:
        chosen = any(word[:2] in ("-p", "-L", "-n") or word[1:].isdigit() for word in words)
        return bool(_READING_VERBS.intersection(words[1:5])) or ("log" in words and chosen)
    return program in _READERS or "--help" in words


def installs(words: list[str]) -> bool:
    return words[0] in _PACKAGERS and not _PACKAGE_VERBS.isdisjoint(words[1:3])


def _passes_all_on(words: list[str]) -> bool:
    return words == ["cat"] or words[:1] == ["tee"]


def _reads(command: Command) -> bool:
    words = bare(command)
    is_redirected = not {"1", "&"}.isdisjoint(command.outputs.values())
    return bool(words) and not is_redirected and words[:2] != ["sed", "-i"] and handles_text(words)
