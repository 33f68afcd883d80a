"""Each captured output's whole digest is kept in golden/, so that a change shows as a diff.

To refresh them: REFRESH_GOLDEN=1 pytest tests/digest/test_golden.py
"""

import os
from pathlib import Path

import pytest
from digest.captured import NAMES, digest_of

GOLDEN = Path(__file__).with_name("golden")


@pytest.mark.parametrize("name", NAMES)
def test_the_digest_is_the_one_on_file(name):
    path, digest = GOLDEN / f"{name}.txt", digest_of(name) + "\n"
    if os.environ.get("REFRESH_GOLDEN"):
        path.write_bytes(digest.encode())
    assert digest == path.read_text("utf-8")


def test_every_golden_file_has_its_output():
    assert sorted(path.stem for path in GOLDEN.iterdir()) == NAMES
