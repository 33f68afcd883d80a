"""How to start one program."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    command: Sequence[str]
    cwd: Path
    environ: Mapping[str, str]
    stdin: Path | None = Path(os.devnull)
    """None hands on our own."""
    descriptors: Sequence[int] = ()
    """Further open files to hand on."""
