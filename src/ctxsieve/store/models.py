"""Gets the static model and the rescorer into the user's cache, and loads them from there.

The setting `model` names either a sentence transformer, which rescores and is distilled into the
static model, or a ready Model2Vec model, which the English transformer then rescores for.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import ctxsieve_retrieval as library
from ctxsieve.base.errors import UserError
from ctxsieve.base.project import key_of
from ctxsieve.base.settings import DEFAULT_MODEL, Settings
from ctxsieve.store import modelcache
from ctxsieve_retrieval import plugins
from ctxsieve_retrieval.models.files import GRAPH_FILE, USAGE_FILES, read_ahead, read_json


class Origin(NamedTuple):
    name: str
    """A hub id or a folder."""
    revision: str | None = None
    files: Mapping[str, str] = dict.fromkeys(("model.safetensors", "tokenizer.json"), "")
    """The files to fetch, each with its SHA-256 if the model is pinned."""


ENGLISH = Origin(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        GRAPH_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
MULTILINGUAL = Origin(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
)
_NAMED = {DEFAULT_MODEL: ENGLISH, "multilingual": MULTILINGUAL}
_CONVERSION = 2  # Raising this has every model that is not pinned converted again.
_NO_ONNXRUNTIME = "onnxruntime is not installed, as it has no build for this Python and system"


class _Folders(NamedTuple):
    static: Path
    encoder: Path


def are_cached(settings: Settings) -> bool:
    """Whether `load` needs no `pull` first."""
    if settings.retrieval == "bm25":
        return True
    static, encoder = _folders(settings)
    has_static = static == _own_folder(settings) or modelcache.is_whole(static)
    return has_static and (not _rescores(settings) or modelcache.is_whole(encoder))


def describe(settings: Settings) -> str:
    if settings.retrieval == "bm25":
        return "no model"
    origin = _origin(settings)
    is_distilled = _folders(settings) == _distilled_folders(settings, origin)
    static = f"distilled from {origin.name}" if is_distilled else origin.name
    if _rescores(settings):
        return f"{static}, rescored by {'the same' if is_distilled else ENGLISH.name}"
    return f"{static}; no rescoring: {_NO_ONNXRUNTIME}" if settings.rescore else static


def start_loading(settings: Settings) -> None:
    """Read the static model while the rest of search is being imported."""
    if settings.retrieval != "bm25" and are_cached(settings):
        read_ahead(_folders(settings).static)


def load(settings: Settings, **encoder_options: int) -> library.Models:
    built_in = load_built_in(settings, **encoder_options)
    return with_plugins(settings, load_tuning(settings), built_in)


def with_plugins(
    settings: Settings, config: library.Config, models: library.Models
) -> library.Models:
    """`models` with the embedder and the cross-encoder that `config` names, which is fetched."""
    embedder, reranker = config.plugins.embedder, config.plugins.reranker
    try:
        if embedder and settings.retrieval != "bm25":
            models = models._replace(embedder=plugins.load(embedder)())
        if reranker and not plugins.is_name(reranker) and _rescores(settings):
            models = models._replace(reranker=_cross_encoder(settings, reranker))
    except ValueError as error:
        raise UserError(str(error)) from error
    return models


def _cross_encoder(settings: Settings, name: str) -> plugins.Reranker:
    # These imports are slow, and most searches have no cross-encoder.
    from ctxsieve_retrieval.models.conversion import convert_cross_encoder
    from ctxsieve_retrieval.models.cross_encoder import CrossEncoder

    def write(into: Path) -> None:
        with _originals(Origin(name), into) as source:
            convert_cross_encoder(source, into)

    if not modelcache.is_whole(folder := _cached(settings, f"reranker/{_converted_name(name)}")):
        try:
            modelcache.fill(folder, write, lambda draft: CrossEncoder(draft)("trial", ["trial"]))
        except ValueError as error:
            raise UserError(f"{name} cannot be the reranker: {error}") from error
    return CrossEncoder(folder)


def load_built_in(settings: Settings, **encoder_options: int) -> library.Models:
    if settings.retrieval == "bm25" or not are_cached(settings):
        return library.Models()
    static, encoder = _folders(settings)
    try:
        embedder = library.Embedder(static)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"{static} is not a Model2Vec model: {error}") from error
    return library.Models(
        embedder, library.Encoder(encoder, **encoder_options) if _rescores(settings) else None
    )


def load_tuning(settings: Settings) -> library.Config:
    if not settings.tuning.exists():
        return library.Config()
    try:
        return library.Config.from_toml(settings.tuning)
    except ValueError as error:
        raise UserError(f"{settings.tuning}: {error}") from error


def pull(settings: Settings, *, show_progress: bool) -> None:
    """Get whatever is missing or damaged."""
    origin = _origin(settings)
    if not show_progress:
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
    try:
        if _is_transformer(settings, origin):
            static, encoder = _distilled_folders(settings, origin)
            if _rescores(settings) or not modelcache.is_whole(static, thoroughly=True):
                _pull_encoder(origin, encoder)
            modelcache.fill(static, partial(_distil, encoder, show_progress), library.Embedder)
            return
        if not _own_folder(settings):
            files = {"config.json": "", **origin.files}
            fetch = partial(modelcache.download, origin.name, origin.revision, files)
            modelcache.fill(_cached(settings, origin.name), fetch, library.Embedder)
        if _rescores(settings):
            _pull_encoder(ENGLISH, _cached(settings, ENGLISH.name))
    except (ValueError, RuntimeError) as error:
        raise UserError(f"{origin.name} cannot be used: {error}") from error


def _origin(settings: Settings) -> Origin:
    return _NAMED.get(settings.model) or Origin(settings.model)


def _own_folder(settings: Settings) -> Path | None:
    """The folder that the user has named as the model."""
    folder = Path(settings.model).expanduser()
    return folder if settings.model not in _NAMED and folder.is_dir() else None


def _rescores(settings: Settings) -> bool:
    return settings.rescore and find_spec("onnxruntime") is not None


def _folders(settings: Settings) -> _Folders:
    origin = _origin(settings)
    distilled = _distilled_folders(settings, origin)
    own = _own_folder(settings)
    if settings.model in _NAMED or (_holds_transformer(own) if own else distilled.static.exists()):
        return distilled
    return _Folders(own or _cached(settings, origin.name), _cached(settings, ENGLISH.name))


def _distilled_folders(settings: Settings, origin: Origin) -> _Folders:
    if origin == ENGLISH:
        return _Folders(
            _cached(settings, "distilled/all-MiniLM-L6-v2"), _cached(settings, origin.name)
        )
    name = origin.name if origin == MULTILINGUAL else _converted_name(origin.name)
    return _Folders(_cached(settings, f"distilled/{name}"), _cached(settings, f"encoder/{name}"))


def _converted_name(name: str) -> str:
    """It changes when the user's own folder is trained further, and when conversion is mended."""
    if (own := Path(name).expanduser().resolve()).is_dir():
        versions = (str(file.stat().st_mtime_ns) for file in own.glob("*.safetensors"))
        name = f"{own.name}-{key_of(str(own), *versions)}"
    return f"{name}-{_CONVERSION}"


def _cached(settings: Settings, name: str) -> Path:
    return settings.cache_dir / "models" / name.replace("/", "--").replace(".", "_")


def _is_transformer(settings: Settings, origin: Origin) -> bool:
    is_known = _own_folder(settings) or _cached(settings, origin.name).exists()
    if (folders := _folders(settings)) == _distilled_folders(settings, origin) or is_known:
        return folders == _distilled_folders(settings, origin)
    with modelcache.scratch(settings.cache_dir) as scratch:
        modelcache.download(origin.name, origin.revision, {"config.json": ""}, scratch)
        return _holds_transformer(scratch)


def _holds_transformer(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        return read_json(folder / "config.json").get("model_type") not in (None, "model2vec")
    return False


def _pull_encoder(origin: Origin, folder: Path) -> None:
    if not find_spec("onnxruntime"):
        raise UserError(f"{_NO_ONNXRUNTIME}; `--model` can name a ready Model2Vec model")
    write = partial(_download_as_it_is if GRAPH_FILE in origin.files else _convert, origin)
    modelcache.fill(folder, write, lambda draft: library.Encoder(draft).encode(["trial"]))


def _download_as_it_is(origin: Origin, into: Path) -> None:
    modelcache.download(origin.name, origin.revision, origin.files, into)


def _convert(origin: Origin, into: Path) -> None:
    from ctxsieve_retrieval.models.conversion import convert

    with _originals(origin, into, USAGE_FILES) as source:
        convert(source, into, Path(origin.name).name)


@contextmanager
def _originals(origin: Origin, beside: Path, optional: Sequence[str] = ()) -> Iterator[Path]:
    """The model's own folder, or a scratch one with its files from the hub."""
    if (own := Path(origin.name).expanduser()).is_dir():
        yield own
        return
    with modelcache.scratch(beside) as source:
        files = {"config.json": "", **origin.files}
        modelcache.download(origin.name, origin.revision, files, source)
        for file in optional:
            with suppress(UserError):
                modelcache.download(origin.name, origin.revision, {file: ""}, source)
        yield source


def _distil(teacher: Path, show_progress: bool, into: Path) -> None:
    from tqdm import tqdm

    from ctxsieve_retrieval.models.distil import distil

    with tqdm(desc="Distilling", disable=not show_progress, unit="token", mininterval=0.5) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        distil(teacher, into, advance)
