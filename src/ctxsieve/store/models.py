"""Gets the two models into the user's cache, and loads them from there."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import DEFAULT_MODEL, Settings
from ctxsieve_retrieval import Config, Embedder, Encoder, Models

ENCODER = "Xenova/all-MiniLM-L6-v2"
DISTILLED = "distilled/all-MiniLM-L6-v2"
"""Stands in for the default model where the hub refuses that one."""

_ENCODER_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_STATIC_FILES = ("config.json", "model.safetensors", "tokenizer.json")


def static_model(settings: Settings) -> tuple[str, Path] | None:
    """The name and folder of the static model in use, if it is here."""
    candidates = [(settings.model, _folder(settings, settings.model))]
    if settings.model == DEFAULT_MODEL:
        candidates.append((DISTILLED, _folder(settings, DISTILLED)))
    else:
        candidates.insert(0, (settings.model, Path(settings.model).expanduser()))
    return next((candidate for candidate in candidates if candidate[1].is_dir()), None)


def are_cached(settings: Settings) -> bool:
    """Whether `load` needs no `pull` first."""
    has_encoder = not settings.rescore or _folder(settings, ENCODER).is_dir()
    return settings.retrieval == "bm25" or (static_model(settings) is not None and has_encoder)


def describe(settings: Settings) -> str:
    found = static_model(settings)
    if settings.retrieval == "bm25" or not found:
        return "no model"
    return found[0] + (f", rescored by {ENCODER}" if settings.rescore else "")


def load(settings: Settings, **encoder_options: int) -> Models:
    found = static_model(settings)
    if settings.retrieval == "bm25" or not found:
        return Models()
    try:
        embedder = Embedder(found[1])
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"{found[1]} is not a Model2Vec model: {error}") from error
    encoder = Encoder(_folder(settings, ENCODER), **encoder_options) if settings.rescore else None
    return Models(embedder, encoder)


def load_tuning(settings: Settings) -> Config:
    try:
        return Config.from_toml(settings.tuning) if settings.tuning.exists() else Config()
    except ValueError as error:
        raise UserError(f"{settings.tuning}: {error}") from error


def pull(settings: Settings, *, show_progress: bool, retry_default: bool = False) -> None:
    """Fetch whatever is missing. This is the only code here that touches the network."""
    if settings.rescore:
        _download(settings, ENCODER, _ENCODER_FILES, show_progress)
    if static_model(settings) and not (retry_default and settings.model == DEFAULT_MODEL):
        return
    try:
        _download(settings, settings.model, _STATIC_FILES, show_progress)
    except UserError:
        if settings.model != DEFAULT_MODEL:
            raise
        teacher = _download(settings, ENCODER, _ENCODER_FILES, show_progress)
        _fill(_folder(settings, DISTILLED), partial(_distil, teacher, show_progress))


def _folder(settings: Settings, name: str) -> Path:
    return settings.cache_dir / "models" / name.replace("/", "--").replace(".", "_")


def _download(settings: Settings, name: str, files: tuple[str, ...], show_progress: bool) -> Path:
    def fetch(into: Path) -> None:
        from httpx2 import HTTPError
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        if not show_progress:
            disable_progress_bars()
        try:
            for file in files:
                hf_hub_download(name, file, local_dir=into, etag_timeout=20)
        except (OSError, ValueError, HTTPError) as error:
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise UserError(
                f"{name} is not a folder, and the hub did not give it: {cause}"
            ) from error

    return _fill(_folder(settings, name), fetch)


def _distil(teacher: Path, show_progress: bool, into: Path) -> None:
    from tqdm import tqdm

    from ctxsieve_retrieval.models.distil import distil

    with tqdm(
        desc=f"Distilling {ENCODER}", disable=not show_progress, unit="token", mininterval=0.5
    ) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        distil(teacher, into, advance)


def _fill(folder: Path, write: Callable[[Path], None]) -> Path:
    """A model's folder exists only once it is complete, and one process makes it."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            draft = Path(f"{folder}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            write(draft)
            draft.rename(folder)
    return folder
