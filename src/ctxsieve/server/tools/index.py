"""ctx_index: store text, a file or a folder for searching."""

import asyncio
import os

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, Strings, Tool


class IndexParams(Params):
    content: str | None = None
    path: str | None = None
    source: str | None = Field(None, description="Label; replaces what it held")
    include: Strings = Field(default_factory=list)
    exclude: Strings = Field(default_factory=list)
    extensions: Strings = Field(default_factory=list)
    max_depth: int = Field(5, ge=0, alias="maxDepth")
    max_files: int = Field(200, ge=1, alias="maxFiles")
    respect_gitignore: bool = Field(True, alias="respectGitignore")
    follow_symlinks: bool = Field(False, alias="followSymlinks")


async def run(call: Call, params: IndexParams) -> Reply:
    loop, workspace = asyncio.get_running_loop(), call.workspace

    async def report(done: int, total: int) -> None:
        await call.progress(done, total, "files")

    def index() -> Reply:
        from ctxsieve.store import files
        from ctxsieve.store.walk import Selection

        path = workspace.project.workdir / os.path.expanduser(params.path) if params.path else None
        if path and (not params.content or path.is_dir()):
            selection = Selection(*(getattr(params, name) for name in Selection._fields))
            indexed = files.index_path(
                workspace,
                path,
                params.source,
                selection,
                lambda done, total: asyncio.run_coroutine_threadsafe(report(done, total), loop),
            )
        elif params.content is not None:
            indexed = files.index_content(workspace, params.content, params.source)
        else:
            raise UserError("give either content or path")
        workspace.shared.written.set()
        return Reply(indexed.report, stored=indexed.size)

    return await asyncio.to_thread(index)


TOOL = Tool(
    "ctx_index",
    "Store content, a file or a folder for ctx_search without reading it. Edited files refresh.",
    IndexParams,
    run,
)
