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
    """With None, the program inherits our own standard input."""
    descriptors: Sequence[int] = ()
    """Further open files that the program inherits."""
