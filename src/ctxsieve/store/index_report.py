"""Says what was indexed, what was left out, and how to get that too."""

from ctxsieve.base.errors import UserError
from ctxsieve.store.files import Indexed
from ctxsieve.store.skips import Reason
from ctxsieve.store.watches import printable
from ctxsieve.store.wording import Spell, counted
from ctxsieve.text.budget import clip

_EXAMPLES = 3
_CAUSES = 5
_NAME_BYTES = 240


def report(indexed: Indexed, spell: Spell) -> str:
    """Raises `UserError` for a folder that gave nothing."""
    amount = f"{indexed.size:,} B in {sum(source.chunks for source in indexed.sources)} sections"
    if not indexed.is_folder:
        return f"Indexed {amount} as {indexed.label}"
    left_out = [
        _line(reason, names, spell) for reason in Reason if (names := indexed.left_out.get(reason))
    ]
    lines = ["Left out:", *left_out] if left_out else []
    if not (indexed.sources or indexed.unchanged):
        raise UserError("\n".join([f"{indexed.label} has no file to index.", *lines]))
    if indexed.unchanged:
        lines.insert(0, f"{indexed.unchanged} more were unchanged.")
    return "\n".join(
        [f"Indexed {len(indexed.sources)} files ({amount}) as {indexed.label}", *lines]
    )


def _line(reason: Reason, names: list[str], spell: Spell) -> str:
    if reason is Reason.TOO_MANY:
        return f"- {printable(names[0])} and all after it, {reason}; raise {spell(maxFiles=...)}"
    folders = sum(name.endswith("/") for name in names)
    amounts = ((len(names) - folders, "file"), (folders, "folder"))
    amount = " and ".join(counted(number, noun) for number, noun in amounts if number)
    most, separator = (_CAUSES, "; ") if reason is Reason.UNREADABLE else (_EXAMPLES, ", ")
    # A folder near the top is likely to hold the most.
    ordered = sorted(names, key=lambda name: (not name.endswith("/"), name.count("/")))
    examples = [clip(printable(name), _NAME_BYTES) for name in ordered[:most]]
    examples += ["…"] * (len(names) > most)
    return f"- {amount}, {reason} ({separator.join(examples)}){_remedy(reason, spell)}"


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
