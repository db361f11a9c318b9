"""Phrases as vectors of the image-text model: those that ship with snoc, and any others."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from snoc.backbones.image_text import SIGLIP, ImageText
from snoc.objects.background import unit
from snoc.runtime.console import progress
from snoc.runtime.errors import DamagedError
from snoc.scene.detections import Floats, Ints
from snoc.store.cache import ExtractionCache
from snoc.store.files import Format, digest
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("noun embedding", 1)
PROMPT = "this is a photo of {}."  # It needs no article, so it fits "rice" and "scissors" too.
READER = {"backend": "phrases", "name": SIGLIP.name, "revision": SIGLIP.revision, "prompt": PROMPT}
BATCH = 32


def embed(texts: Sequence[str]) -> Floats:
    """A unit vector for each: (N, E). Each is cached alone, so a list that grows costs little."""
    cache, model = ExtractionCache(READER), ImageText()
    entries = {text: cache.get(digest(text)) for text in texts}
    vectors = {text: entry["vector"] for text, entry in entries.items() if entry}
    missing = [text for text in entries if text not in vectors]
    batches = [missing[start : start + BATCH] for start in range(0, len(missing), BATCH)]
    for batch in progress(batches, "read nouns", "batch"):
        for text, vector in zip(batch, model.read([PROMPT.format(t) for t in batch]), strict=True):
            vectors[text] = vector
            cache.put(digest(text), {"vector": vector})
    return np.stack([vectors[text] for text in texts])


def save_embeddings(path: Path, texts: Sequence[str], vectors: Floats) -> None:
    """In a byte each. A few dimensions hold most of every vector, so each has its own range."""
    low = vectors.min(0)
    step = (vectors.max(0) - low).clip(1e-9) / 255
    codes = np.rint((vectors - low) / step).astype(np.uint8)
    save_tensors(path, FORMAT, {"codes": codes, "low": low, "step": step, "source": _source(texts)})


def load_embeddings(path: Path, texts: Sequence[str]) -> Floats:
    arrays = load_tensors(path, FORMAT)
    if not np.array_equal(arrays["source"], _source(texts)):
        raise DamagedError(
            f"{path} was made from another list of nouns, or by another model. Reinstall snoc, or "
            "in a clone run `python -m benchmarks.embed_nouns`."
        )
    return unit(arrays["low"] + arrays["step"] * arrays["codes"])


def _source(texts: Sequence[str]) -> Ints:
    """All that decides the vectors, as the bytes of a hash."""
    return np.frombuffer(bytes.fromhex(digest([READER, list(texts)])), np.uint8)
