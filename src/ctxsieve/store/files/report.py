"""Says what was indexed, what was left out, and how to get that too."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from ctxsieve import documents
from ctxsieve.base.errors import UserError
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.watches import printable
from ctxsieve.store.wording import Spell, counted
from ctxsieve.text import plain
from ctxsieve.text.budget import clip
from ctxsieve.text.encoding import encoding_note
from ctxsieve.text.secrets import MARK
from ctxsieve_retrieval import Source

MASKED = "with credentials masked"

_EXAMPLES = 3
_CAUSES = 5
_NAME_BYTES = 240


@dataclass
class Indexed:
    label: str = ""
    sources: list[Source] = field(default_factory=list)
    """These are the sources whose text has changed."""
    is_folder: bool = False
    unchanged: int = 0
    remaining: int = 0
    remarks: dict[str, list[str]] = field(default_factory=dict)
    """Each way in which stored text differs from its file maps to the names of those files."""
    left_out: dict[Reason, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each reason maps to relative names, or for unreadable files to the error messages."""

    @property
    def size(self) -> int:
        return sum(source.size for source in self.sources)

    def remark_on(self, name: str, text: plain.Text) -> None:
        missing = documents.missing_note(text.content)
        masked = MASKED if MARK in text.content else ""
        for remark in (encoding_note(text.encoding), masked, missing and f"with {missing}"):
            if remark:
                self.remarks.setdefault(remark, []).append(name)


def report(indexed: Indexed, spell: Spell) -> str:
    """Describe what was indexed. A folder that gave nothing raises `UserError`."""
    amount = f"{indexed.size:,} B in {sum(source.chunks for source in indexed.sources)} sections"
    if not indexed.is_folder:
        remarks = "".join(f"\n[{remark}]" for remark in indexed.remarks)
        return f"Indexed {amount} as {indexed.label}{remarks}"
    if not (indexed.sources or indexed.unchanged):
        raise nothing_to_index(indexed.label, indexed.left_out, spell)
    lines = [f"Indexed {len(indexed.sources)} files ({amount}) as {indexed.label}"]
    if indexed.unchanged:
        lines.append(f"{indexed.unchanged} more were unchanged.")
    for remark, names in indexed.remarks.items():
        lines.append(f"{counted(len(names), 'file')} {remark} ({_examples(names)})")
    return "\n".join([*lines, *_left_out(indexed.left_out, spell)])


def nothing_to_index(label: str, left_out: Mapping[Reason, list[str]], spell: Spell) -> UserError:
    return UserError("\n".join([f"{label} has no file to index.", *_left_out(left_out, spell)]))


def _left_out(left_out: Mapping[Reason, list[str]], spell: Spell) -> list[str]:
    lines = [_line(reason, names, spell) for reason in Reason if (names := left_out.get(reason))]
    return ["Left out:", *lines] if lines else []


def _line(reason: Reason, names: list[str], spell: Spell) -> str:
    if reason is Reason.TOO_MANY:
        return f"- {printable(names[0])} and all after it, {reason}; raise {spell(maxFiles=...)}"
    folders = sum(name.endswith("/") for name in names)
    amounts = ((len(names) - folders, "file"), (folders, "folder"))
    amount = " and ".join(counted(number, noun) for number, noun in amounts if number)
    examples = _examples(names, _CAUSES, "; ") if reason is Reason.UNREADABLE else _examples(names)
    return f"- {amount}, {reason} ({examples}){_remedy(reason, spell)}"


def _examples(names: list[str], most: int = _EXAMPLES, separator: str = ", ") -> str:
    """A folder near the top comes first, as it is likely to hold the most."""
    ordered = sorted(names, key=lambda name: (not name.endswith("/"), name.count("/")))
    shown = [clip(printable(name), _NAME_BYTES) for name in ordered[:most]]
    return separator.join([*shown, "…"] if len(names) > most else shown)


def _remedy(reason: Reason, spell: Spell) -> str:
    match reason:
        case Reason.IGNORED:
            return f"; get them with {spell(respectGitignore=False)}"
        case Reason.DEPENDENCY | Reason.GENERATED | Reason.LOCK | Reason.CREDENTIALS:
            return f"; get one by its path or with {spell(include=...)}"
        case Reason.TOO_DEEP:
            return f"; raise {spell(maxDepth=...)}"
        case Reason.LINK:
            return f"; get those within the folder with {spell(followSymlinks=True)}"
    return ""
