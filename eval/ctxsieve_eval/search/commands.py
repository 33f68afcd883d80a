"""The arguments of `run`, `compare`, `sweep`, `tune`, `fit` and `label`."""

import argparse
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from ctxsieve.base.settings import RETRIEVAL_MODES
from ctxsieve.cli.options import Commands, at_least

_RESULTS = Path("eval-results")


def register(commands: Commands) -> None:
    def command(name: str, help: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=help, description=help)
        parser.set_defaults(run=partial(_start, name))
        return parser

    run = command("run", "measure the search beside its ablations and grep")
    compare = command("compare", "compare models, tuning files and earlier results")
    sweep = command("sweep", "measure one setting at several values")
    tune = command("tune", "search for better settings on dev splits, and check them on test")
    fit = command("fit", "fit the ranker's weights on dev splits")
    label = command("label", "make labelled queries for a repository")

    sweep.add_argument("setting", type=_pair, metavar="KEY=A,B,C", help="such as fusion.k=5,20,60")
    for parser in (run, compare, sweep, tune, fit):
        _add_data_options(parser)
        _add_system_options(parser, as_rows=parser is compare)
    for parser, split in ((run, "test"), (compare, "test"), (sweep, "dev")):
        parser.add_argument("--split", default=split, help=f"dev, test or all; default: {split}")
        parser.add_argument("--baseline", help="the row that the others are compared with")
        parser.add_argument("--out", dest="report", type=Path, default=_RESULTS, metavar="FOLDER")
    for parser in (run, compare):
        parser.add_argument("--systems", help="a comma list of built-in rows, such as bm25,grep")
        _repeatable(parser, "--server", "NAME=COMMAND", "an MCP server, as a row", type=_pair)
    _repeatable(compare, "--results", "FOLDER", "the rows of an earlier --out", type=Path)
    compare.add_argument("--refit", action="store_true", help="fit each row's ranker on dev first")

    tune.set_defaults(split="test")
    tune.add_argument("--trials", type=at_least(0), default=100)
    tune.add_argument("--parts", default="chunking,ranking,fusion", help="which of these to vary")
    tune.add_argument("--factor", type=float, default=4, help="how far each varies; default: 4")
    _repeatable(tune, "--range", "KEY=LOW:HIGH", "vary only such settings", type=_pair)
    tune.add_argument("--refit", action="store_true", help="then fit the ranker to the data")
    tune.add_argument("--storage", default="sqlite:///tuning.db", help="an Optuna storage URL")
    tune.add_argument("--study", default="ctxsieve", help="use the same name to resume")
    tune.add_argument("--seed", type=int, default=13, help="give each process its own")
    tune.add_argument("--out", type=Path, default=Path("tuning.toml"), metavar="FILE")
    tune.add_argument("--report", type=Path, default=_RESULTS, metavar="FOLDER")
    tune.add_argument("--no-report", action="store_true", help="leave the test splits unread")

    fit.add_argument("--out", type=Path, default=Path("weights.json"), metavar="FILE")

    label.add_argument("repository", type=Path)
    label.add_argument(
        "--from",
        dest="origin",
        choices=("history", "code", "searches"),
        default="history",
        help="Git commits (the default), names and errors in the code, or your own searches",
    )
    label.add_argument("--most", type=at_least(1), default=200, help="queries; default: 200")
    label.add_argument("--out", type=Path, required=True, metavar="FOLDER")


def _add_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("data")
    group.add_argument("data", nargs="*", type=Path, help="folders of suites; default: datasets")
    group.add_argument("--sample", type=at_least(1), help="at most so many queries of each store")
    group.add_argument("--tasks", default="named,newest,older", help="how outputs are asked about")
    group.add_argument("--pooled", dest="tasks", action="store_const", const="older")
    group.add_argument("--repos", type=Path, metavar="FOLDER", help="where the checkouts are")
    group.add_argument("--source-only", action="store_true", help="index what repos.json names")
    group.add_argument("--measure", help="the headline measure, such as MRR or 'within 2000 B'")


def _add_system_options(parser: argparse.ArgumentParser, *, as_rows: bool) -> None:
    group = parser.add_argument_group("each of these adds a row" if as_rows else "the search")
    _repeatable(group, "--model", "MODEL", "english, multilingual, or a hub id or folder")
    _repeatable(group, "--reranker", "MODEL", "a cross-encoder's hub id or folder, or module:name")
    _repeatable(group, "--tuning", "FILE", "a TOML file of settings", type=Path)
    _repeatable(group, "--set", "KEY=VALUE", "one setting, such as fusion.k=60", type=_pair)
    parser.add_argument("--retrieval", choices=RETRIEVAL_MODES, help="for all rows")
    parser.add_argument("--no-rescore", action="store_true", help="for all rows")


def _repeatable(
    parser: argparse._ActionsContainer, flag: str, metavar: str, help: str, type: object = str
) -> None:
    assert callable(type)
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=help, type=type)


def _pair(text: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not (key.strip() and value.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} must have the form NAME=VALUE")
    return key.strip(), value.strip()


def _start(name: str, args: argparse.Namespace) -> int:
    sys.path.append("")  # Plug-ins in the current folder can then be named.
    # The import waits until here, so that `--help` works without the `eval` extra.
    getattr(import_module("ctxsieve_eval.search.experiments"), name)(args)
    return 0
