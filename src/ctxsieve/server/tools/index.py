"""ctx_index: store text, a file or a folder for searching."""

import asyncio
import os
import time
from collections.abc import Callable

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, Strings, Tool
from ctxsieve.store.files.walk import Selection
from ctxsieve.store.wording import as_parameters

_PROGRESS_SECONDS = 0.5

Progress = Callable[[int, int], object]


class IndexParams(Params):
    content: str | None = None
    path: str | None = None
    source: str | None = Field(None, description="Label; replaces what it held")
    include: Strings = Field(default_factory=list)
    exclude: Strings = Field(default_factory=list)
    extensions: Strings = Field(default_factory=list)
    max_depth: int | None = Field(None, ge=0, alias="maxDepth")
    max_files: int | None = Field(None, ge=1, alias="maxFiles")
    respect_gitignore: bool = Field(True, alias="respectGitignore")
    follow_symlinks: bool = Field(False, alias="followSymlinks")


async def in_thread(call: Call, work: Callable[[Progress], Reply]) -> Reply:
    """Run `work`, pass its progress on to the client, and stop it if the call is cancelled."""
    loop = asyncio.get_running_loop()
    is_over, next_report = False, time.monotonic()

    def advance(done: int, total: int) -> None:
        nonlocal next_report
        if is_over:
            raise UserError("cancelled")
        if time.monotonic() >= next_report:
            next_report = time.monotonic() + _PROGRESS_SECONDS
            asyncio.run_coroutine_threadsafe(call.progress(done, total, "files"), loop)

    try:
        return await asyncio.to_thread(work, advance)
    finally:
        is_over = True  # A thread cannot be cancelled, so its next report of progress stops it.


async def run(call: Call, params: IndexParams) -> Reply:
    workspace = call.workspace

    def index(advance: Progress) -> Reply:
        from ctxsieve.store.files import indexing
        from ctxsieve.store.files.report import report

        path = workspace.project.workdir / os.path.expanduser(params.path) if params.path else None
        if path and (not params.content or path.is_dir()):
            indexed = indexing.index_path(
                workspace, path, params.source, Selection.of(params), advance
            )
        elif params.content is not None:
            indexed = indexing.index_content(workspace, params.content, params.source)
        else:
            raise UserError("give either content or path")
        workspace.shared.written.set()
        return Reply(report(indexed, as_parameters), stored=indexed.size)

    return await in_thread(call, index)


TOOL = Tool(
    "ctx_index",
    "Store content, or a file or folder with your own label and filters, for ctx_search."
    " To search a path as it is, ctx_search needs no ctx_index.",
    IndexParams,
    run,
)
