"""Finds a model's folder: on disk, in a cache, or by downloading it. No code is ever downloaded."""

import hashlib
import logging
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newsdedup.errors import NewsdedupError

log = logging.getLogger(__name__)

PRESETS = {
    "structbert": "iic/nlp_structbert_sentence-similarity_chinese-large",
    "structbert-base": "iic/nlp_structbert_sentence-similarity_chinese-base",
    "structbert-tiny": "iic/nlp_structbert_sentence-similarity_chinese-tiny",
}
_ON_MODELSCOPE = ("modelscope:", "iic/", "damo/")
_ORIGIN = "origin.txt"
_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")


def locate(name: str, cache: str | None = None) -> Path:
    """The folder of a preset, a hub id or a path. A complete copy in the cache needs no network."""
    folder = Path(name).expanduser()
    if name.lower() not in PRESETS and folder.is_dir():
        return folder
    repository = PRESETS.get(name.lower(), name)
    if not re.fullmatch(r"(modelscope:)?\w[\w.-]*/[\w.-]+", repository):
        raise NewsdedupError(
            f"the model {name} is not a folder, a hub id such as owner/name, or one of {', '.join(PRESETS)}"
        )
    if repository.startswith(_ON_MODELSCOPE):
        return _fetch(repository.removeprefix("modelscope:"), cache, "ModelScope", _from_modelscope)
    return _fetch(repository, cache, "Hugging Face", _from_hugging_face)


def download(name: str, cache: str | None, out: str) -> None:
    """Copies a model's files into a folder that loads with no network and no cache."""
    with new_folder(out) as folder:
        source = locate(name, cache)
        for path in sorted(source.rglob("*")):
            inside = path.relative_to(source)
            if path.is_file() and not any(part.startswith(".") for part in inside.parts):
                (folder / inside).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / inside)
        (folder / _ORIGIN).write_text(origin(name), encoding="utf-8")


def origin(name: str) -> str:
    """The hub id behind a preset, or behind a folder that `download` made."""
    if name.lower() in PRESETS:
        return PRESETS[name.lower()]
    if (note := Path(name).expanduser() / _ORIGIN).is_file():
        return note.read_text(encoding="utf-8").strip()
    return short_name(name).removeprefix("modelscope:")


@contextmanager
def new_folder(path: str) -> Iterator[Path]:
    """A folder to fill, which takes its name only if that succeeds. Nothing is ever overwritten."""
    target = Path(path).expanduser().resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise NewsdedupError(f"{path} already exists: name a new folder, or remove it")
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
        (folder := Path(scratch, "model")).mkdir()
        yield folder
        folder.replace(target)


def short_name(name: str) -> str:
    """What verdicts call a model: a folder's own name, without the path to it."""
    if name.lower() in PRESETS:
        return name.lower()
    folder = Path(name).expanduser()
    return folder.resolve().name if folder.is_dir() else name


def weight_files(folder: Path) -> list[Path]:
    return next((files for pattern in _WEIGHTS if (files := sorted(folder.glob(pattern)))), [])


def fingerprint(folder: Path) -> str:
    """The SHA-256 of the weights, which tells releases apart where a hub has no tags."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _fetch(
    repository: str, cache: str | None, hub: str, snapshot: Callable[[str, str | None, list[str], bool], str]
) -> Path:
    cache = str(Path(cache).expanduser()) if cache else None
    # Small files come first and weights last, so that a folder with weights is a complete one.
    try:
        if weight_files(cached := Path(snapshot(repository, cache, _SMALL_FILES, True))):
            return cached
    except ModuleNotFoundError:
        raise
    except Exception as error:  # The hubs' errors share no base class.
        log.debug("%s is not in the cache: %s", repository, error)
    log.info("downloading %s from %s", repository, hub)
    try:
        snapshot(repository, cache, _SMALL_FILES, False)
        for pattern in _WEIGHTS:
            if weight_files(folder := Path(snapshot(repository, cache, [f"*/{pattern}", pattern], False))):
                return folder
    except Exception as error:
        raise NewsdedupError(
            f"{repository} is not a folder, and cannot be downloaded from {hub}: {error}. "
            "Without a network, use a folder made by `newsdedup model download`"
        ) from None
    raise NewsdedupError(f"{repository} on {hub} has no model.safetensors or pytorch_model.bin")


def _from_modelscope(repository: str, cache: str | None, patterns: list[str], offline: bool) -> str:
    from modelscope.hub.snapshot_download import snapshot_download

    return str(
        snapshot_download(repository, cache_dir=cache, allow_patterns=patterns, local_files_only=offline)
    )


def _from_hugging_face(repository: str, cache: str | None, patterns: list[str], offline: bool) -> str:
    from huggingface_hub import snapshot_download

    return snapshot_download(repository, cache_dir=cache, allow_patterns=patterns, local_files_only=offline)
