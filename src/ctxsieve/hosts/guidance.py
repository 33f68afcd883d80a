"""The little that an agent is told about us."""

from ctxsieve.hosts.records import Host

_COMPUTE = (
    " To answer from a large file, log or page, a script can compute the answer instead of reading"
    " the data (ctx_execute, ctx_execute_file)."
)
_CONDENSED = (
    "ctxsieve stores large command output and shows a digest of it; ctx_search and ctx_read give"
    " the rest without a rerun."
)
_ON_REQUEST = (
    "For commands that print a lot (tests, builds, logs), ctxsieve's ctx_execute returns a digest"
    " and stores all the output for ctx_search and ctx_read."
)
HINT = f"That output was large. {_ON_REQUEST}"


def guidance(host: Host, condense: bool = True) -> str:
    return (_CONDENSED if condense and "shell" in host.condenses else _ON_REQUEST) + _COMPUTE
