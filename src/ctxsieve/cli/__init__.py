"""The command line. It imports only the module of the command that is to run."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from pkgutil import resolve_name

import ctxsieve_retrieval as library
from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, current_project, project_at
from ctxsieve.base.settings import Settings, in_project, load_settings
from ctxsieve.cli.options import build_parser, with_options
from ctxsieve.store.workspace import Workspace

# At Python's default of 700 new objects, collecting garbage takes a tenth of a short command.
_COLLECTED_AFTER = 50_000


def main(argv: Sequence[str]) -> int:
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.verb == "help":
        parser.print_help()
        return 0
    # Indexing hands work between threads, which by default wait 5 ms for each hand-over.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(_COLLECTED_AFTER)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Stored text may not fit the locale's encoding.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(args)
    except (KeyboardInterrupt, EOFError):  # Ctrl-D at a question raises the second.
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.stdout = None
        return 0
    except (UserError, library.StoreError, OSError) as error:
        print(f"ctxsieve: {error}", file=sys.stderr)
        return 1


def _run(args: argparse.Namespace) -> int:
    settings = load_settings()
    project = _project(args, settings)
    try:
        settings = in_project(settings, project.root)
    except UserError:
        # The server and doctor report a fault in the project's file, and the others do not need it.
        if args.verb not in (None, "doctor", "purge", "uninstall", "upgrade"):
            raise
    settings = with_options(settings, args)
    # NumPy would start an unused thread for each core. Users' programs do not inherit this.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if args.verb in ("index", "search"):
        from ctxsieve.store import models

        models.start_loading(settings)
    return int(resolve_name(f"ctxsieve.cli.{args.run}")(args, Workspace(settings, project)) or 0)


def _project(args: argparse.Namespace, settings: Settings) -> Project:
    if not args.project:
        return current_project(settings)
    project = project_at(settings, args.project)
    has_store = project.root == project.workdir and project.folder.exists()
    if not (args.project.is_dir() or has_store):  # A removed project can still be purged.
        raise UserError(f"--project {args.project} is not a folder")
    return project
