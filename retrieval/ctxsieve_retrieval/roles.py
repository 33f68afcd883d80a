"""Tells from a file's path what it is for in its project."""

import re
from enum import Enum


class Role(Enum):
    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    DOCUMENT = "document"
    CHANGELOG = "changelog"


_TEST = re.compile(
    r"(?:^|[/_.-])(?:[Tt]ests?|specs?|testdata|fixtures|conftest)[/_.-]|[a-z]Tests?[./]|\.t$"
)
_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?(?:[_-]?notes)?|upgrad(?:e|ing))"
    r"(?:[\w.-]*\.(?:md|rst|txt|adoc))?$"
)
_DOCUMENT = re.compile(r"(?i)\.(?:mdx?|markdown|rst|txt|adoc|rdoc|html?)$|(?:^|/)(?:docs?/|readme)")
_EXAMPLE = re.compile(
    r"(?i)(?:^|[/_.-])(?:examples?|samples?|demos?|bench(?:es|marks?)?)/|benchmarks?\."
)


def is_test(path: str) -> bool:
    """Whether `path`, which is relative to its project, holds tests or their data."""
    return bool(_TEST.search(path.replace("\\", "/")))


def role_of(path: str) -> Role:
    if is_test(path):
        return Role.TEST
    if _CHANGELOG.search(path):
        return Role.CHANGELOG
    if _DOCUMENT.search(path):
        return Role.DOCUMENT
    return Role.EXAMPLE if _EXAMPLE.search(path) else Role.SOURCE
