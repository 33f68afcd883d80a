"""The real outputs in datasets/, and their digests."""

import json
from functools import cache
from pathlib import Path

from ctxsieve.digest import Output
from ctxsieve.text import plain

DATASETS = Path(__file__).parents[2] / "datasets"
ROWS = (DATASETS / "files.jsonl").read_text("utf-8").splitlines()
EXIT_CODES = {row["file"]: row.get("exit_code") or 0 for row in map(json.loads, ROWS)}
EXIT_CODES |= {path.name: 1 for path in (DATASETS / "outputs").iterdir() if path.name not in EXIT_CODES}
NAMES = sorted(EXIT_CODES)


@cache
def text_of(name):
    with (DATASETS / "outputs" / name).open("rb") as stream:
        return plain.read_output(stream).content


def output_of(name):
    return Output(text_of(name), failed=EXIT_CODES[name] != 0)


def digest_of(name):
    """A file with `.rerun` in its name follows the one without."""
    earlier = name.replace(".rerun", "")
    previous = json.loads(json.dumps(output_of(earlier).outcome())) if earlier != name else None
    return output_of(name).digest(status=f"exit {EXIT_CODES[name]}", previous=previous).text
