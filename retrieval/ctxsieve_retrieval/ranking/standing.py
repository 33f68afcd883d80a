"""How much a source counts for a query, before anything in it is read."""

import re

from ctxsieve_retrieval.query.parsing import Query
from ctxsieve_retrieval.storage.sources import Source

# The part of its score that a chunk keeps.
_OLDER_RUN = 0.6  # behind the newest run's like line, but ahead of its unlike ones
_TEST_FILE = 0.6  # tests repeat the words of the code that they test, many times over
_DOCUMENT = 0.6  # as do manuals, where the code is asked for

_TEST_PATH = re.compile(
    r"(?:^|[/_.-])(?:tests?|specs?|testdata|fixtures|benchmarks?|examples?)[/_.-]|[a-z]Tests?[./]"
)
_DOCUMENT_PATH = re.compile(r"\.(?:mdx?|rst|txt|adoc|html?|xml)$|(?:^|/)docs?/")
_ASKS_FOR_TESTS = re.compile(r"test|\bspecs?\b|fixture|benchmark|example", re.IGNORECASE)


def standing(source: Source, is_older_run: bool, query: Query) -> float:
    if is_older_run:
        return _OLDER_RUN
    path = source.name if source.origin else ""  # only a file of a project has a role in it
    if _TEST_PATH.search(path) and not _ASKS_FOR_TESTS.search(query.text):
        return _TEST_FILE
    if _DOCUMENT_PATH.search(path) and query.asks_for_code:
        return _DOCUMENT
    return 1.0
