"""Declares every command and its options. `run` names the function that carries a command out."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from ctxsieve import __version__
from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.base.settings import DEFAULT_MODEL, RETRIEVAL_MODES, Settings
from ctxsieve.hosts.records import HOSTS

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def build_parser() -> argparse.ArgumentParser:
    project = argparse.ArgumentParser(add_help=False)
    project.add_argument("--project", type=Path, help="default: the project around this folder")
    retrieval = _retrieval_options()
    parser = argparse.ArgumentParser(
        prog="ctxsieve",
        description="Keeps large tool output out of a coding agent's context without losing the"
        " answer. With no command, this is the MCP server on stdio.",
        parents=[retrieval],
    )
    parser.add_argument("--version", action="version", version=f"ctxsieve {__version__}")
    parser.set_defaults(run="serve:serve", project=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="verb")

    def add(run: str, summary: str, *shared: argparse.ArgumentParser) -> argparse.ArgumentParser:
        command = commands.add_parser(run.partition(":")[2], help=summary, parents=shared)
        command.set_defaults(run=run)
        return command

    install = add("install:install", "register the server and hooks with a host")
    install.add_argument("--replace", action="store_true", help="also unregister context-mode")
    uninstall = add("install:uninstall", "remove what `install` has added")
    for each, default in ((install, "on this machine"), (uninstall, "that has ctxsieve")):
        hosts = f"{', '.join(HOSTS)}; default: every one {default}"
        each.add_argument("host", nargs="?", metavar="HOST", help=hosts)
        each.add_argument(
            "--project", dest="is_local", action="store_true", help="only in this folder's project"
        )
        each.add_argument("--dry-run", action="store_true", help="show the diff, change nothing")

    index = add("search:index", "store a file or a folder for searching", project, retrieval)
    index.add_argument("path", type=Path)
    index.add_argument("--source", help="label; default: the file's path, or project:FOLDER")
    index.add_argument("--max-depth", type=at_least(0))
    index.add_argument("--max-files", type=at_least(1))
    index.add_argument("--extensions", "--ext", action="append", default=[], help="such as py,md")
    index.add_argument("--include", action="append", default=[], metavar="PATTERN")
    index.add_argument("--exclude", action="append", default=[], metavar="PATTERN")
    index.add_argument("--no-gitignore", dest="respect_gitignore", action="store_false")
    index.add_argument("--follow-symlinks", action="store_true")

    search = add("search:search", "find the passages that answer a query", project, retrieval)
    search.add_argument("words", nargs="+", type=_text)
    search.add_argument("--path", help="a file or folder, which is indexed as needed")
    search.add_argument("--source", type=_label, default="", help="a label, or part of one")
    search.add_argument("--limit", type=at_least(1), help="default: as many passages as fit")
    search.add_argument("--type", choices=("code", "prose"))
    search.add_argument("--timeline", action="store_true", help="oldest first")
    search.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    search.add_argument("--json", action="store_true")
    search.add_argument("--explain", action="store_true", help="show each feature's share")

    read = add("read:read", "print stored lines or those that match, or list the sources", project)
    read.epilog = "Examples: read LABEL 120 160; read LABEL -40; read LABEL --grep 'ERROR|WARN' -C3"
    read.add_argument("source", nargs="?", type=_label, default="", help="a label, or part of one")
    read.add_argument("start", nargs="?", type=int, help="a negative one counts from the end")
    read.add_argument("end", nargs="?", type=int, help="default: the last line")
    read.add_argument("--grep", type=_text, default="", metavar="RE", help="in all, without source")
    read.add_argument("-C", "--context", type=at_least(0), default=0, metavar="LINES")
    read.add_argument("--offset", type=at_least(0), default=0, help="bytes, within a long line")
    read.add_argument("--max-bytes", type=at_least(MIN_BUDGET), help="a pipe or file has no limit")
    read.add_argument("--wait-for", default="", metavar="REGEX", help="from a background job")
    read.add_argument("--timeout", type=at_least(0), metavar="MS", help="for that, or for its end")

    run = add("run:run", "run a command, and condense and store its output", project)
    digest = add("digest:digest", "condense a file or standard input, and store it", project)
    digest.add_argument("file", nargs="?", type=Path)
    for each in (run, digest):
        each.add_argument("--intent", help="also show the passages that answer this")
        each.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    run.add_argument("--timeout", type=at_least(1), metavar="MS")
    words = "a program and its arguments, or one quoted line of shell"
    run.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND", help=words)

    model = add("maintenance:model", "`model pull` fetches or repairs the models", retrieval)
    model.add_argument("action", choices=["pull"])
    add("maintenance:doctor", "check the installation", project, retrieval)
    insight = add("maintenance:insight", "open a local page of usage, digests and memory", project)
    insight.add_argument("--out", type=Path, help="write the page here, and do not open it")

    purge = add("maintenance:purge", "erase what this project has stored", project)
    only = purge.add_mutually_exclusive_group()
    only.add_argument("--session", help="erase only this session's share")
    only.add_argument("--source", help="erase only this source, indexed folder or file")
    purge.add_argument("--yes", action="store_true", help="do not ask")

    upgrade = add("install:upgrade", "reinstall from where this copy came from")
    upgrade.add_argument("--platform", help="refresh only this host's hooks")
    upgrade.add_argument("--dry-run", action="store_true", help="only print the commands")
    upgrade.add_argument("--hooks-only", action="store_true", help="only refresh the hooks")

    add("stats:stats", "estimate the tokens saved or lost", project)
    add("stats:statusline", "print the estimated saving, for a status line: JSON on stdin")
    # `__main__` runs hooks before any parser is built, so this is only their line in the help.
    commands.add_parser("hook", help="answer a host's hook: hook PLATFORM EVENT, JSON on stdin")
    commands.add_parser("help", help="show this help")
    return parser


def with_options(settings: Settings, args: argparse.Namespace) -> Settings:
    """Apply the flags, which win over variables and files."""
    given = vars(args).keys() & {"retrieval", "rescore", "model", "tuning"}
    return settings._replace(**{option: getattr(args, option) for option in given})


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return number


def _retrieval_options() -> argparse.ArgumentParser:
    # Without defaults of their own, these work both before and after a command's name.
    options = argparse.ArgumentParser(add_help=False)
    group = options.add_argument_group("retrieval", argument_default=argparse.SUPPRESS)
    group.add_argument("--retrieval", choices=RETRIEVAL_MODES, help="default: hybrid")
    group.add_argument(
        "--no-rescore", dest="rescore", action="store_false", help="skip the rescoring model"
    )
    group.add_argument(
        "--model", help=f"{DEFAULT_MODEL} (the default), multilingual, or a hub id or folder"
    )
    group.add_argument("--tuning", type=_existing_file, help="a TOML file of sizes and weights")
    return options


def _text(argument: str) -> str:
    """Under an ASCII locale, UTF-8 arrives as escaped bytes."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def _label(argument: str) -> str:
    """Spell bytes that are not text as a stored label does."""
    return argument.encode("utf-8", "backslashreplace").decode()


def _existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text)
