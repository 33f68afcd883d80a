import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxsieve.hosts import jsonc

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text("ab/", min_size=1, max_size=3), VALUES, max_size=4)


@given(OBJECTS, VALUES, st.sampled_from([None, 2, 4, "\t"]))
def test_adding_and_deleting_gives_back_the_same_bytes(data, value, indent):
    text = json.dumps(data, indent=indent)
    added = jsonc.put(text, ["new", 0], value)
    assert json.loads(added) == data | {"new": [value]}
    assert jsonc.delete(added, ["new"]) == text
    for key in data:
        assert json.loads(jsonc.delete(text, [key])) == {k: v for k, v in data.items() if k != key}


@pytest.mark.parametrize(
    "text",
    [
        '// head\n{\n  "a": 1 // why\n}\n',
        '{\n  "a": [1, /* two */ 2,],\n  // last\n}',
        "{\n  a: 'b', /* c */\n}",
        '{"url": "http://x" /* } */}',
        "{\n  // nothing yet\n}",
    ],
)
def test_comments_and_trailing_commas_stay(text):
    added = jsonc.put(text, ["x", "y"], {"z": 1})
    assert jsonc.loads(added) == jsonc.loads(text) | {"x": {"y": {"z": 1}}}
    assert jsonc.delete(added, ["x"]) == text
