"""Says what was indexed, what was left out, and how to get that too."""

from ctxsieve.base.errors import UserError
from ctxsieve.store.files.indexing import MASKED, Indexed
from ctxsieve.store.files.skips import Reason
from ctxsieve.store.files.watches import printable
from ctxsieve.store.wording import Spell, counted
from ctxsieve.text.budget import clip

_EXAMPLES = 3
_CAUSES = 5
_NAME_BYTES = 240


def report(indexed: Indexed, spell: Spell) -> str:
    """Describe what was indexed. A folder that gave nothing raises `UserError`."""
    amount = f"{indexed.size:,} B in {sum(source.chunks for source in indexed.sources)} sections"
    if not indexed.is_folder:
        return "\n".join(
            [f"Indexed {amount} as {indexed.label}", *(f"[{r}]" for r in indexed.remarks)]
        )
    if not (indexed.sources or indexed.unchanged):
        raise _nothing_to_index(indexed, spell)
    lines = [f"Indexed {len(indexed.sources)} files ({amount}) as {indexed.label}"]
    if indexed.unchanged:
        lines.append(f"{indexed.unchanged} more were unchanged.")
    lines += [
        f"{counted(len(names), 'file')} {note} ({_examples(names)})"
        for note, names in indexed.remarks.items()
    ]
    return "\n".join([*lines, *_left_out(indexed, spell)])


def caveats(indexed: Indexed) -> list[str]:
    """Return what a search must say of the path that it has indexed."""
    if not indexed.is_folder:
        return [f"[{remark}]" for remark in indexed.remarks if remark != MASKED]
    if not (indexed.sources or indexed.unchanged):
        raise _nothing_to_index(indexed, lambda **_: "ctx_index")
    return []


def _nothing_to_index(indexed: Indexed, spell: Spell) -> UserError:
    lines = [f"{indexed.label} has no file to index.", *_left_out(indexed, spell)]
    return UserError("\n".join(lines))


def _left_out(indexed: Indexed, spell: Spell) -> list[str]:
    lines = [_line(why, names, spell) for why in Reason if (names := indexed.left_out.get(why))]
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
