"""The vision-language model as it comes: transformers, fp32, one tile of 512 pixels, greedy."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from snoc.datasets.photos import open_image
from snoc.store.cache import ExtractionCache
from snoc.store.files import file_sha256

NAME, REVISION = "HuggingFaceTB/SmolVLM-256M-Instruct", "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"
TILE, BATCH = 512, 32
GREEDY = {"do_sample": False, "max_new_tokens": 40}


class PlainModel:
    def __init__(self) -> None:
        self._processor = AutoProcessor.from_pretrained(
            NAME, revision=REVISION, do_image_splitting=False, size={"longest_edge": TILE}
        )
        self._model = AutoModelForImageTextToText.from_pretrained(
            NAME, revision=REVISION, dtype="float32"
        ).eval()

    def caption(self, photo: Path, prompt: str) -> str:
        """As the model's card does it."""
        inputs = self._inputs(open_image(photo), prompt)
        [tokens] = self._model.generate(**inputs, **GREEDY)
        return self._text(tokens[inputs["input_ids"].shape[1] :])

    @torch.no_grad()
    def caption_all(self, photos: Sequence[Path], prompt: str) -> Iterator[str]:
        """The same captions for less: in batches, with one pass over a photo for all prompts."""
        ids = self._inputs(Image.new("RGB", (TILE, TILE)), prompt)["input_ids"]
        is_visual = ids[0] == self._model.config.image_token_id
        for start in range(0, len(photos), BATCH):
            seen = torch.stack([self._seen(photo) for photo in photos[start : start + BATCH]])
            embedded = self._model.get_input_embeddings()(ids.expand(len(seen), -1))
            embedded[:, is_visual] = seen
            yield from map(self._text, self._model.generate(inputs_embeds=embedded, **GREEDY))

    def _seen(self, photo: Path) -> torch.Tensor:
        """The photo's visual tokens: (64, H)."""
        cache = ExtractionCache({"name": NAME, "revision": REVISION, "runtime": "as it comes"})
        if (entry := cache.get(key := file_sha256(photo))) is None:
            pixels = self._processor.image_processor([open_image(photo)], return_tensors="pt")
            [tokens] = self._model.get_image_features(pixels["pixel_values"]).pooler_output
            cache.put(key, entry := {"tokens": tokens.numpy()})
        return torch.from_numpy(entry["tokens"])

    def _inputs(self, image: Image.Image, prompt: str) -> Any:
        turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
        text = self._processor.apply_chat_template([turn], add_generation_prompt=True)
        return self._processor(text=text, images=[image], return_tensors="pt")

    def _text(self, tokens: torch.Tensor) -> str:
        return self._processor.decode(tokens, skip_special_tokens=True).strip()
