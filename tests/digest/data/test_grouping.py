"""Whatever lines are grouped, what their template says of them is true."""

from random import Random

import pytest

from ctxsieve.digest.data.grouping import Grouping
from ctxsieve.digest.lines import Lines

PIECES = [*"[]\"=:,.;(){}|/-' ", "  ", "a", "7", "1f", "2027", "z", "é", "Jan", '": "', "\t"]


@pytest.mark.parametrize("seed", range(20))
def test_the_lines_of_a_group_have_their_tokens_in_the_same_places(seed):
    random = Random(seed)
    forms = [random.choices(PIECES, k=random.randrange(1, 14)) for _ in range(150)]
    values = ["a", "7", "1f", "2027"]
    rows = [
        "x" + "".join(random.choice(values) if x in values else x for x in random.choice(forms))
        for _ in range(600)
    ]
    groups = Grouping(Lines("\n".join(rows).encode()), lambda line: 0).groups
    assert sorted(n for group in groups for n in group.numbers) == list(range(1, 601))
    for group in groups:
        for numbers, places in group.batches():
            for number, *tokens in zip(numbers, *places, strict=True):
                assert "".join("".join(tokens).split()) == "".join(rows[number - 1].split())
