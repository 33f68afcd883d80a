"""Tells from a file's path what it is for in its project."""

import re
from enum import Enum


class Role(Enum):
    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    DOCUMENT = "document"
    CHANGELOG = "changelog"


# Hooks import this module, so a pattern is compiled only when it is first used.
_TEST = (
    r"(?:^|[/_.-])(?:[Tt]est(?:s|data|[Uu]tils?|[Hh]elpers?|[Ss]upport)?|specs?|fixtures|conftest)"
    r"[/_.-]|(?:^|/)testing/|[a-z]Tests?[./]|\.t$"
)
_CHANGELOG = (
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?(?:[_-]?notes)?|upgrad(?:e|ing))"
    r"(?:[\w.-]*\.(?:md|rst|txt|adoc))?$"
)
_DOCUMENT = r"(?i)\.(?:mdx?|markdown|rst|txt|adoc|rdoc|html?)$|(?:^|/)(?:docs?/|readme)"
_EXAMPLE = r"(?i)(?:^|[/_.-])(?:examples?|samples?|demos?|bench(?:es|marks?)?)/|benchmarks?\."


def is_test(path: str) -> bool:
    """Whether `path`, which is relative to its project, holds tests or their data."""
    return bool(re.search(_TEST, path.replace("\\", "/")))


def role_of(path: str) -> Role:
    if is_test(path):
        return Role.TEST
    if re.search(_CHANGELOG, path):
        return Role.CHANGELOG
    if re.search(_DOCUMENT, path):
        return Role.DOCUMENT
    return Role.EXAMPLE if re.search(_EXAMPLE, path) else Role.SOURCE
