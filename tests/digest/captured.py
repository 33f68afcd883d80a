"""The real outputs in datasets/ and outputs/, and their digests."""

import json
from functools import cache
from pathlib import Path

from ctxsieve.digest import Output
from ctxsieve.text import plain

DATASETS = Path(__file__).parents[2] / "datasets"
ROWS = (DATASETS / "files.jsonl").read_text("utf-8").splitlines()
FOLDERS = [DATASETS / "outputs", Path(__file__).with_name("outputs")]
PATHS = {path.name: path for folder in FOLDERS for path in folder.iterdir()}
NAMES = sorted(PATHS)
EXIT_CODES = dict.fromkeys(NAMES, 1)
EXIT_CODES |= {row["file"]: row.get("exit_code") or 0 for row in map(json.loads, ROWS)}


@cache
def text_of(name):
    return plain.from_string(PATHS[name].read_bytes().decode("utf-8", "replace"), output=True)


def output_of(name):
    return Output(text_of(name), failed=EXIT_CODES[name] != 0)


def digest_of(name):
    """A file with `.rerun` in its name follows the one without."""
    earlier = name.replace(".rerun", "")
    previous = json.loads(json.dumps(output_of(earlier).outcome())) if earlier != name else None
    return output_of(name).digest(status=f"exit {EXIT_CODES[name]}", previous=previous).text
