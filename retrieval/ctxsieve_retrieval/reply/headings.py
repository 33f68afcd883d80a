"""What stands above a passage, kept short."""

from ctxsieve_retrieval.storage.sources import Source

_MAX_TITLE = 60
_MAX_OUTERMOST = 20  # characters; enough for "Page 12" or a sheet's name
OLDER_RUN = "(older run; the newest is {})"


def shortened(title: str) -> str:
    """A long path keeps its last part, and its first if that is short."""
    if len(title) <= _MAX_TITLE:
        return title
    *outer, last = title.split(" > ")
    first = outer[:1] if outer and len(outer[0]) <= _MAX_OUTERMOST else []
    last = last if len(last) <= _MAX_TITLE else f"{last[:_MAX_TITLE]}…"
    return " > ".join([*first, *["…"] * (len(outer) > len(first)), last])


def folder_of(source: Source) -> str:
    """What stands before a file's own name in its label. The name alone serves to read it."""
    has_folder = source.origin and source.name and source.label.endswith(source.name)
    return source.label.removesuffix(source.name) if has_folder else ""
