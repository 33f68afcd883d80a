"""The MCP tools.

What is slow to import is imported by the call that needs it, so that the server starts quickly.
"""

from ctxsieve.server.tools.batch_execute import ctx_batch_execute
from ctxsieve.server.tools.execute import ctx_execute
from ctxsieve.server.tools.execute_file import ctx_execute_file
from ctxsieve.server.tools.fetch_and_index import ctx_fetch_and_index
from ctxsieve.server.tools.index import ctx_index
from ctxsieve.server.tools.maintenance import ctx_doctor, ctx_insight, ctx_stats, ctx_upgrade
from ctxsieve.server.tools.purge import ctx_purge
from ctxsieve.server.tools.read import ctx_read
from ctxsieve.server.tools.search import ctx_search

TOOLS = (
    ctx_execute,
    ctx_execute_file,
    ctx_batch_execute,
    ctx_index,
    ctx_search,
    ctx_read,
    ctx_fetch_and_index,
    ctx_stats,
    ctx_doctor,
    ctx_purge,
    ctx_upgrade,
    ctx_insight,
)
