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
    embedder, encoder, _ = models.load(settings)
    if embedder and encoder:
        # This fits the map between the two, for which the first question would otherwise wait.
        as_static("trial", encoder, embedder)
    print(f"Ready: {models.describe(settings)}")
    return 0
