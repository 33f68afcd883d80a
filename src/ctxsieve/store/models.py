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
from tempfile import TemporaryDirectory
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
    files: Mapping[str, str] = {"config.json": "", "model.safetensors": "", "tokenizer.json": ""}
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
        "config.json": "",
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
    is_distilled: bool


def are_cached(settings: Settings) -> bool:
    """Whether `load` needs no `pull` first."""
    if settings.retrieval == "bm25":
        return True
    static, encoder, _ = _folders(settings)
    has_static = static == _own_folder(settings) or modelcache.is_whole(static)
    return has_static and (not _rescores(settings) or modelcache.is_whole(encoder))


def describe(settings: Settings) -> str:
    if settings.retrieval == "bm25":
        return "no model"
    name, is_distilled = _origin(settings).name, _folders(settings).is_distilled
    static = f"distilled from {name}" if is_distilled else name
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
    """Add the embedder and the cross-encoder that `config` names. The latter is fetched."""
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
        with _originals(Origin(name), (), into) as source:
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
    static, encoder, _ = _folders(settings)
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
    origin, folders = _origin(settings), _folders(settings)
    if not show_progress:
        from huggingface_hub.utils.tqdm import disable_progress_bars

        disable_progress_bars()
    if not (folders.is_distilled or folders.static.exists()):
        # Only its configuration tells which kind a new model from the hub is.
        with _originals(origin._replace(files={"config.json": ""})) as source:
            folders = _distilled_folders(settings) if _holds_transformer(source) else folders
    static, encoder, is_distilled = folders
    try:
        if not (is_distilled or _own_folder(settings)):
            modelcache.fill(static, partial(modelcache.download, *origin), library.Embedder)
        must_distil = is_distilled and not modelcache.is_whole(static, thoroughly=True)
        if must_distil or _rescores(settings):
            _pull_encoder(origin if is_distilled else ENGLISH, encoder)
        if must_distil:
            modelcache.fill(static, partial(_distil, encoder, show_progress), library.Embedder)
    except (ValueError, RuntimeError) as error:
        raise UserError(f"{origin.name} cannot be used: {error}") from error


def _origin(settings: Settings) -> Origin:
    return _NAMED.get(settings.model) or Origin(settings.model)


def _own_folder(settings: Settings) -> Path | None:
    """Return the folder that the user has named as the model, if any."""
    folder = Path(settings.model).expanduser()
    return folder if settings.model not in _NAMED and folder.is_dir() else None


def _rescores(settings: Settings) -> bool:
    return settings.rescore and find_spec("onnxruntime") is not None


def _folders(settings: Settings) -> _Folders:
    distilled, own = _distilled_folders(settings), _own_folder(settings)
    if settings.model in _NAMED or (_holds_transformer(own) if own else distilled.static.exists()):
        return distilled
    static = own or _cached(settings, settings.model)
    return _Folders(static, _cached(settings, ENGLISH.name), is_distilled=False)


def _distilled_folders(settings: Settings) -> _Folders:
    if (origin := _origin(settings)) == ENGLISH:
        static, encoder = "distilled/all-MiniLM-L6-v2", origin.name
    else:
        name = origin.name if origin == MULTILINGUAL else _converted_name(origin.name)
        static, encoder = f"distilled/{name}", f"encoder/{name}"
    return _Folders(_cached(settings, static), _cached(settings, encoder), is_distilled=True)


def _converted_name(name: str) -> str:
    """The name changes when the user's folder is trained further, or conversion is mended."""
    if (own := Path(name).expanduser().resolve()).is_dir():
        versions = (str(file.stat().st_mtime_ns) for file in own.glob("*.safetensors"))
        name = f"{own.name}-{key_of(str(own), *versions)}"
    return f"{name}-{_CONVERSION}"


def _cached(settings: Settings, name: str) -> Path:
    return settings.cache_dir / "models" / name.replace("/", "--").replace(".", "_")


def _holds_transformer(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        return read_json(folder / "config.json").get("model_type") not in (None, "model2vec")
    return False


def _pull_encoder(origin: Origin, folder: Path) -> None:
    if not find_spec("onnxruntime"):
        raise UserError(f"{_NO_ONNXRUNTIME}; `--model` can name a ready Model2Vec model")
    is_ready = GRAPH_FILE in origin.files
    write = partial(modelcache.download, *origin) if is_ready else partial(_convert, origin)
    modelcache.fill(folder, write, lambda draft: library.Encoder(draft).encode(["trial"]))


def _convert(origin: Origin, into: Path) -> None:
    from ctxsieve_retrieval.models.conversion import convert

    with _originals(origin, USAGE_FILES, into) as source:
        convert(source, into, Path(origin.name).name)


@contextmanager
def _originals(
    origin: Origin, optional: Sequence[str] = (), beside: Path | None = None
) -> Iterator[Path]:
    """Give the model's own folder, or a temporary one with its files from the hub."""
    if (own := Path(origin.name).expanduser()).is_dir():
        yield own
        return
    with TemporaryDirectory(dir=beside) as folder:
        modelcache.download(*origin, source := Path(folder))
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
