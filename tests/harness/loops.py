"""Small projects whose tests really run, five times, while their faults are mended and made."""

from collections.abc import Iterator
from typing import NamedTuple

_CASES = 8  # tests for each function
_FAULTS_BY_RUN = ({0, 1, 2}, {1, 2}, {1, 2}, {2, 3}, {3})


class Function(NamedTuple):
    name: str
    right: str
    wrong: str
    message: str
    """What a run must show of the fault."""


class Suite(NamedTuple):
    command: str
    source_file: str
    definition: str
    test_file: str
    header: str
    test: str
    functions: tuple[Function, ...]


PYTEST = Suite(
    "pytest -v",
    "stock.py",
    "def {name}(item):\n    return {body}\n\n\n",
    "test_stock.py",
    "import stock\n\n",
    "def test_{name}_of_crate_{n}():\n    assert stock.{name}({{'count': {n}}}) == {n}\n\n",
    (
        Function("counted", "item['count']", "item['total']", "KeyError: 'total'"),
        Function("shared", "item['count'] // 1", "item['count'] // 0", "by zero"),
        Function("labelled", "int(item['count'])", "item.count", "no attribute 'count'"),
        Function("weighed", "abs(item['count'])", "len(item['count'])", "has no len()"),
        *(Function(f"shelved_{n}", "item['count']", "", "") for n in range(6)),
    ),
)


def runs(suite: Suite) -> Iterator[tuple[dict[str, bytes], list[str]]]:
    """For each run: the project's files, and the message of every fault that it has."""
    tests = "".join(
        suite.test.format(name=function.name, n=n)
        for function in suite.functions
        for n in range(1, _CASES + 1)
    )
    for faults in _FAULTS_BY_RUN:
        source = "".join(
            suite.definition.format(name=name, body=wrong if at in faults else right)
            for at, (name, right, wrong, _) in enumerate(suite.functions)
        )
        files = {suite.source_file: source, suite.test_file: suite.header + tests}
        messages = [suite.functions[at].message for at in sorted(faults)]
        yield {name: text.encode() for name, text in files.items()}, messages
