"""Tries each part for real, and names the fix for each that fails."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ctxsieve import __version__
from ctxsieve.base.private import make_folder
from ctxsieve.base.project import Project
from ctxsieve.base.settings import PROJECT_FILE, Settings, project_may_set, project_options
from ctxsieve.execution.languages import runtimes
from ctxsieve.execution.sandbox.selftest import self_test
from ctxsieve.install.health import check_hosts
from ctxsieve.store import inbox, models
from ctxsieve_retrieval import Index

OK, WARN, FAIL = "OK", "WARN", "FAIL"


class Diagnosis(NamedTuple):
    level: str
    text: str

    def __str__(self) -> str:
        return f"[{self.level}] {self.text}"


def examine(settings: Settings, project: Project, loaded: Index | None = None) -> list[Diagnosis]:
    """A server passes the index that it has `loaded`, as a second set of models takes 200 MB."""
    checks: list[tuple[str, Callable[[Settings, Project], Iterator[Diagnosis]], str]] = [
        ("Runtimes", _runtimes, "check PATH"),
        ("Sandbox", _sandbox, "install bubblewrap"),
        ("Models", partial(_models, loaded), "run `ctxsieve model pull`"),
        ("Settings", _settings, f"correct {PROJECT_FILE}"),
        ("Store", _store, f"check its permissions and disk, or move {project.folder} aside"),
        ("Hooks", _hooks, "run `ctxsieve install`"),
    ]
    findings = [Diagnosis(OK, f"ctxsieve {__version__}")]
    for name, check, fix in checks:
        try:
            findings += (
                Diagnosis(level, f"{name}: {text}") for level, text in check(settings, project)
            )
        except Exception as error:  # Whatever breaks is what the user came to hear about.
            findings.append(Diagnosis(FAIL, f"{name}: {error}. Fix: {fix}"))
    return findings


def _runtimes(settings: Settings, project: Project) -> Iterator[Diagnosis]:
    programs = runtimes(settings.environ)
    found = [f"{name} ({Path(program).name})" for name, program in programs.items() if program]
    yield Diagnosis(OK, ", ".join(found) or "none")
    if missing := [name for name, program in programs.items() if not program]:
        level = FAIL if "shell" in missing else WARN
        yield Diagnosis(level, f"none for {', '.join(missing)}. Fix: put those you need on PATH")


def _sandbox(settings: Settings, project: Project) -> Iterator[Diagnosis]:
    works, text, hindered = self_test(settings, project)
    yield Diagnosis(OK if works else FAIL, text)
    for failure in hindered:
        fix = "run such commands with the host's shell"
        if "ports" in failure:
            fix = "set sandbox.network.allowLocalBinding in Claude Code's settings"
        yield Diagnosis(WARN, f"these fail inside: {failure}. Fix: {fix}")


def _models(loaded: Index | None, settings: Settings, project: Project) -> Iterator[Diagnosis]:
    models.load_tuning(settings)
    if not models.are_cached(settings):
        yield Diagnosis(
            WARN, "missing or damaged, so search is lexical. Fix: run `ctxsieve model pull`"
        )
        return
    in_use = loaded.models if loaded and any(loaded.models) else models.load(settings)
    embedder, encoder = in_use.embedder, in_use.encoder
    if embedder and not embedder.encode(["trial"]).any():
        raise RuntimeError("the static model gives empty vectors")
    if encoder:
        encoder.encode(["trial"])
    yield Diagnosis(OK, f"{settings.retrieval} retrieval, {models.describe(settings)}")


def _settings(settings: Settings, project: Project) -> Iterator[Diagnosis]:
    options = project_options(settings, project.root)
    if refused := [key for key, value in options.items() if not project_may_set(key, value)]:
        advice = "a repository may not set that. Fix: move it to your own config.toml"
        yield Diagnosis(WARN, f"{', '.join(refused)} in {PROJECT_FILE} is ignored, as {advice}")
    elif options:
        yield Diagnosis(OK, f"{PROJECT_FILE} sets {', '.join(options)}")


def _store(settings: Settings, project: Project) -> Iterator[Diagnosis]:
    make_folder(project.folder)
    tempfile.TemporaryFile(dir=project.folder).close()
    with closing(Index(project.store)) as index:
        with index.store.reading() as db:
            if (verdict := db.execute("PRAGMA quick_check(1)").get) != "ok":
                raise RuntimeError(f"{project.store} is damaged: {verdict}")
            sqlite, vec = db.execute("SELECT sqlite_version(), vec_version()").get
        count = len(index.sources()) + len(inbox.waiting(project.inbox))
        size = index.store.used_bytes()
    yield Diagnosis(OK, f"{project.store} for {project.root}: {count} sources, {size:,} B")
    yield Diagnosis(OK, f"SQLite {sqlite}, with FTS5 and sqlite-vec {vec}")


def _hooks(settings: Settings, project: Project) -> Iterator[Diagnosis]:
    hosts = check_hosts(settings, project)
    for host, works, detail in hosts:
        yield Diagnosis({True: OK, None: WARN, False: FAIL}[works], f"{host}: {detail}")
    if not hosts:
        yield Diagnosis(WARN, "none installed, so only the ctx tools work. Fix: `ctxsieve install`")
