"""The little that an agent is told about us. It holds even for one that lacks our tools."""

_CONDENSED = (
    "ctxsieve stores large command output and shows a digest that says how to get the rest."
)
_ON_REQUEST = (
    "For commands that print a lot (tests, builds, logs), ctxsieve's ctx_execute returns a digest"
    " and stores all the output for ctx_search and ctx_read."
)
_COMPUTE = (
    "If you have ctx_execute or ctx_execute_file, a script can compute an answer from a large file,"
    " log or page, so that you need not read it."
)
HINT = f"That output was large. {_ON_REQUEST}"


def guidance(*, condensing: bool) -> str:
    """`condensing` is whether the host's own shell results will be replaced by digests."""
    return f"{_CONDENSED if condensing else _ON_REQUEST} {_COMPUTE}"
