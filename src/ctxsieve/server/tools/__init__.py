"""One module per tool, each exporting a `TOOL`.

What is slow to import is imported by the call that needs it, so that the server starts quickly.
"""

from typing import Any

from ctxsieve.server.tool import Tool
from ctxsieve.server.tools import (
    batch_execute,
    doctor,
    execute,
    execute_file,
    fetch_and_index,
    index,
    insight,
    purge,
    read,
    search,
    stats,
    upgrade,
)

TOOLS: tuple[Tool[Any], ...] = (
    execute.TOOL,
    execute_file.TOOL,
    batch_execute.TOOL,
    index.TOOL,
    search.TOOL,
    read.TOOL,
    fetch_and_index.TOOL,
    stats.TOOL,
    doctor.TOOL,
    purge.TOOL,
    upgrade.TOOL,
    insight.TOOL,
)
