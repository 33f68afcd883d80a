"""ctx_index: store text, a file or a folder for searching."""

import os

from pydantic import Field

from ctxsieve.base.errors import UserError
from ctxsieve.server.tool import Call, Params, Reply, Strings, tool
from ctxsieve.store.files.walk import Selection
from ctxsieve.store.wording import as_parameters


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


@tool()
def ctx_index(call: Call, params: IndexParams) -> Reply:
    """Store content, or a file or folder with your own label and filters, for ctx_search. To search
    a path as it is, ctx_search needs no ctx_index.
    """
    from ctxsieve.store.files.indexing import index_content, index_path
    from ctxsieve.store.files.report import report

    workspace = call.workspace
    path = workspace.project.workdir / os.path.expanduser(params.path) if params.path else None
    if path and (not params.content or path.is_dir()):
        indexed = index_path(workspace, path, params.source, Selection.of(params))
    elif params.content is not None:
        indexed = index_content(workspace, params.content, params.source)
    else:
        raise UserError("give either content or path")
    workspace.shared.written.set()
    return Reply(report(indexed, as_parameters), stored=indexed.size)
