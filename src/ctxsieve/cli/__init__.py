"""The command line. Each module registers its commands, and imports heavy things only to run."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ctxsieve import __version__
from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings, load_settings
from ctxsieve.cli.options import add_retrieval_options, open_workspace, settings_for, with_options

# At Python's default of 700 new objects, collecting garbage takes a tenth of a short command.
_COLLECTED_AFTER = 50_000
_COMMAND_MODULES = (
    "install",
    "store",
    "read",
    "run",
    "digest",
    "model",
    "maintenance",
    "statusline",
)


def build_parser(up_to: str = "") -> argparse.ArgumentParser:
    """Each command costs time to add, so those after the one that is to run can be left out."""
    parser = argparse.ArgumentParser(
        prog="ctxsieve",
        description="Keeps large tool output out of a coding agent's context without losing the"
        " answer. With no command, this is the MCP server on stdio.",
    )
    parser.add_argument("--version", action="version", version=f"ctxsieve {__version__}")
    add_retrieval_options(parser)
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="verb")
    for module in _COMMAND_MODULES:
        if up_to not in commands.choices:
            import_module(f"{__name__}.{module}").register(commands)
    # `__main__` runs hooks before any parser is built; this is only their line in the help.
    commands.add_parser("hook", help="answer a host's hook: hook PLATFORM EVENT, JSON on stdin")
    commands.add_parser("help", help="show this help").set_defaults(run=_help)
    return parser


def main(argv: Sequence[str]) -> int:
    args = build_parser(*argv[:1]).parse_args(argv)
    # Indexing hands work between threads, which by default wait 5 ms for each hand-over.
    sys.setswitchinterval(0.0005)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Stored text may not fit the locale's encoding.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(_COLLECTED_AFTER)
    try:
        settings = _settings(args)
        # NumPy would start an unused thread for each core. Users' programs do not inherit this.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        return int(args.run(args, settings))
    except (KeyboardInterrupt, EOFError):  # Ctrl-D at a question raises the second.
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.stdout = None
        return 0
    except Exception as error:
        from ctxsieve_retrieval import StoreError

        if not isinstance(error, UserError | StoreError | OSError):
            raise
        print(f"ctxsieve: {error}", file=sys.stderr)
        return 1


def _settings(args: argparse.Namespace) -> Settings:
    try:
        return settings_for(args)
    except UserError:
        # The server and doctor report a fault in the project's file, and the others do not need it.
        if args.verb not in (None, "doctor", "purge", "uninstall", "upgrade"):
            raise
        return with_options(load_settings(), args)


def _help(*_: object) -> int:
    build_parser().print_help()
    return 0


def _serve(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.server.app import serve

    serve(open_workspace(args, settings), with_options(load_settings(settings.environ), args))
