"""Our block in a file of instructions that the user may write in too."""

import re

from ctxsieve.install.draft import DraftFile
from ctxsieve.install.layouts import NAME

_CLOSING = f"<!-- /{NAME} -->\n"
_FRONT_MATTER = {".mdc": "---\nalwaysApply: true\n---\n"}  # without it, Cursor skips the rule


def has_block(file: DraftFile, host: str) -> bool:
    return _opening(host) in file.text


def put_block(file: DraftFile, host: str, advice: str) -> None:
    block = f"{_opening(host)}{advice}\n{_CLOSING}"
    if block not in file.text:
        remove_block(file, host)
        before = file.text or _FRONT_MATTER.get(file.path.suffix, "")
        file.text = f"{before}\n{block}" if before else block


def remove_block(file: DraftFile, host: str) -> None:
    if has_block(file, host):
        block = rf"(?s)\n?{re.escape(_opening(host))}.*?{re.escape(_CLOSING)}"
        rest = re.sub(block, "", file.text)
        file.text = "" if rest in ("\n", *_FRONT_MATTER.values()) else rest


def _opening(host: str) -> str:
    return f"<!-- {NAME} for {host} -->\n"
