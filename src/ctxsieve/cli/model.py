"""`model pull`."""

import argparse

from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands, add_retrieval_options


def register(commands: Commands) -> None:
    parser = commands.add_parser("model", help="`model pull` fetches or repairs the models")
    parser.add_argument("action", choices=["pull"])
    add_retrieval_options(parser)
    parser.set_defaults(run=_pull)


def _pull(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store import models
    from ctxsieve_retrieval.models.bridge import as_static

    settings = settings._replace(retrieval="hybrid")
    models.pull(settings, show_progress=True)
    embedder, encoder = models.load(settings)
    if embedder and encoder:
        as_static("trial", encoder, embedder)  # or the first question would wait for its fitting
    print(f"Ready: {models.describe(settings)}")
    return 0
