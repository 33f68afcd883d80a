"""The little that an agent is told about us. Every byte of it is paid for on every turn.

Each sentence names a case in which we save a turn. An agent that is told to use us everywhere
makes more calls than one that has never heard of us.
"""

SEARCH = (
    "To find how or where something works in a repository or manual, first call ctx_search with"
    " path and all your questions. It spares a grep and then a read."
)
"""The server's instructions, which reach only an agent that has our tools."""

_CONDENSED = (
    "Long shell output is replaced by a digest, so run tests and builds, and cat whole logs,"
    " without head, tail or grep. One call then shows each distinct failure with the source behind"
    " it, or a log's rare lines in order. ctx_read has the rest."
)
_ON_REQUEST = (
    "Run commands that print a lot (tests, builds, whole logs) with ctxsieve's ctx_execute. One"
    " call shows each distinct failure, or a log's rare lines in order. ctx_read has the rest."
)
HINT = f"That output was large. {_ON_REQUEST}"


def guidance(*, condensing: bool) -> str:
    """`condensing` is whether the host's own shell results will be replaced by digests."""
    return _CONDENSED if condensing else _ON_REQUEST
