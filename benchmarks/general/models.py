"""Each model's captions of a set. They are kept in a folder, and only missing ones are made."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

import snoc
from benchmarks.general.sets import Captions, PhotoSet
from snoc.runtime.console import progress
from snoc.store.files import digest, write_json

if TYPE_CHECKING:
    from benchmarks.general.plain import PlainModel

PLAIN = "plain"
PROMPTS = (
    "Write a short one-sentence caption for this photo.",  # The timed loop asks this.
    "Describe this image in one short sentence.",
    "Describe the main object in this photo in one short sentence.",
    "What is this a photo of? Answer in one short sentence.",
)
TRIAL = 30  # the photos of a set's tuning half that the prompts are tried on


def captions_of(model: str, photos: PhotoSet, files: Sequence[str], folder: Path) -> Captions:
    if model == PLAIN:
        return _prompted(best_prompt(photos, folder), photos, files, folder)
    kept = folder_of(model, folder) / f"{photos.name}.json"
    return _kept(kept, photos, files, partial(_texts, model))


def folder_of(model: str, folder: Path) -> Path:
    """`model` may be a model's folder, and those of two workspaces have the same name."""
    return folder / (model if model.isalnum() else f"{Path(model).name}-{digest(model)[:8]}")


@cache
def best_prompt(photos: PhotoSet, folder: Path) -> str:
    scores = {}
    for prompt in PROMPTS:
        captions = _prompted(prompt, photos, photos.tuning[:TRIAL], folder)
        scores[prompt], *_ = photos.figures(captions).values()
        print(f"{photos.name}, {len(captions)} photos: {scores[prompt]:.1f} with {prompt!r}")
    return max(PROMPTS, key=scores.__getitem__)


def _prompted(prompt: str, photos: PhotoSet, files: Sequence[str], folder: Path) -> Captions:
    kept = folder_of(PLAIN, folder) / f"{photos.name}-{digest(prompt)[:8]}.json"
    return _kept(kept, photos, files, lambda paths: _plain().caption_all(paths, prompt))


def _kept(
    path: Path, photos: PhotoSet, files: Sequence[str], write: Callable[[list[Path]], Iterable[str]]
) -> Captions:
    captions = json.loads(path.read_bytes()) if path.exists() else {}
    missing = [file for file in files if file not in captions]
    if reused := len(files) - len(missing):
        print(f"Reusing {reused} captions of {path}.", file=sys.stderr)
    if missing:
        texts = write([photos.folder / file for file in missing])
        shown = progress(texts, f"{path.parent.name}, {photos.name}", "photo", len(missing))
        for file, text in zip(missing, shown, strict=True):
            captions[file] = text
            write_json(path, captions, indent=0)
    return {file: captions[file] for file in files}


def _texts(model: str, paths: list[Path]) -> Iterable[str]:
    for caption in _captioner(model).caption_all(paths):
        if isinstance(caption, Exception):
            raise caption
        yield caption.text


@cache
def _captioner(model: str) -> "snoc.Captioner":
    return snoc.Captioner(model)


@cache
def _plain() -> "PlainModel":
    from benchmarks.general.plain import PlainModel

    return PlainModel()
