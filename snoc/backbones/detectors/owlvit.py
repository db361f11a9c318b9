"""OWL-ViT (Minderer et al. 2022) through transformers: a detector of any classes, by name."""

from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image

from snoc.backbones.hub import HubModel
from snoc.backbones.params import DetectorParams
from snoc.datasets.pictures import InMemory
from snoc.runtime.errors import SnocError
from snoc.scene.boxes import featureless, unrepeated
from snoc.scene.detections import Detections, Floats
from snoc.store.cache import Entry, ExtractionCache
from snoc.store.files import digest

PROMPT = "a photo of a {}"
# OWL-ViT gives 0.2 where DETR gives 0.95, and the thresholds of the memory and of decoding assume
# DETR's scale. With its logits put through this line, about as many boxes pass each of them.
SLOPE, OFFSET = 3.0, 7.3


class OwlVit:
    """Photos and names are cached apart, so other names cost no second pass over a photo."""

    def __init__(self, params: DetectorParams) -> None:
        if params.classes is None:
            raise SnocError(
                "detector.backend is owlvit, which has no classes of its own. "
                "List the names to look for in detector.classes."
            )
        self.classes = params.classes
        self._params = params
        self._model = HubModel(params.name, params.revision)

    @property
    def fingerprint(self) -> dict[str, Any]:
        settings = self._params.model_dump(include={"classes", "top"})
        return {**self._passes, **settings, "prompt": PROMPT, "scale": [SLOPE, OFFSET]}

    def detect(self, image: Image.Image, name: str) -> Detections:
        seen = self._seen(image)
        cosines = seen["embeddings"].astype(np.float32) @ self._queries.T
        logits = (cosines.max(1) + seen["shift"]) * seen["scale"]
        kept = unrepeated(seen["boxes"], logits, self._params.top)
        scores = (1 + np.tanh((SLOPE * logits[kept] + OFFSET) / 2)) / 2
        return featureless(seen["boxes"][kept], scores, cosines[kept].argmax(1))

    def _seen(self, image: Image.Image) -> Entry:
        key = InMemory(image).sha256
        if (entry := self._cache.get(key)) is None:
            self._cache.put(key, entry := likelier_half(self._look(image)))
        return entry

    @cached_property
    def _queries(self) -> Floats:
        """A unit vector for each class: (C, E)."""
        prompts = [PROMPT.format(name) for name in self.classes]
        if (entry := self._cache.get(digest(prompts))) is None:
            self._cache.put(digest(prompts), entry := {"queries": self._read(prompts)})
        return entry["queries"]

    def _look(self, image: Image.Image) -> Entry:
        """For each patch, its box and all that the class head needs of it."""
        import torch

        from snoc.backbones.tensors import pixels

        network, config = self._network, self._model.read_json("preprocessor_config.json")
        patch = network.config.vision_config.patch_size
        size = (max(self._params.size // patch, 1) * patch,) * 2
        resized = image.resize(size, Image.Resampling.BICUBIC)
        inputs = pixels(resized, size, config["image_mean"], config["image_std"])
        with torch.inference_mode():
            grid = network.image_embedder(inputs, interpolate_pos_encoding=True)[0]
            patches, head = grid.flatten(1, 2), network.class_head
            boxes = network.box_predictor(patches, grid, interpolate_pos_encoding=True)
            centre, extent = boxes.split(2, dim=-1)
            seen = {
                "boxes": torch.cat([centre - extent / 2, centre + extent / 2], -1).clamp(0, 1),
                "embeddings": torch.nn.functional.normalize(head.dense0(patches), dim=-1).half(),
                "shift": head.logit_shift(patches)[..., 0],
                "scale": head.elu(head.logit_scale(patches))[..., 0] + 1,
            }
        return {name: values[0].cpu().numpy() for name, values in seen.items()}

    def _read(self, prompts: list[str]) -> Floats:
        import torch
        from transformers import CLIPTokenizer

        towers = self._network.owlvit
        tokenizer = CLIPTokenizer.from_pretrained(self._model.name, revision=self._model.commit)
        tokens = tokenizer(prompts, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            texts = towers.text_model(**tokens.to(towers.device)).pooler_output
            queries = torch.nn.functional.normalize(towers.text_projection(texts), dim=-1)
        return queries.cpu().numpy()

    @property
    def _passes(self) -> dict[str, Any]:
        """All that decides a pass over a photo or a name."""
        settings = self._params.model_dump(include={"backend", "size"})
        return {**settings, "revision": self._model.commit, "runtime": "torch-fp32"}

    @cached_property
    def _cache(self) -> ExtractionCache:
        kind = self._model.read_json("config.json").get("model_type")
        if kind != "owlvit":
            raise SnocError(
                f"detector.name {self._params.name} is a {kind} model, but detector.backend is "
                "owlvit. Set it to one such as google/owlvit-base-patch32."
            )
        return ExtractionCache(self._passes)

    @cached_property
    def _network(self) -> Any:
        from transformers.models.owlvit.modeling_owlvit import OwlViTForObjectDetection

        from snoc.runtime.device import best_device

        return self._model.load(OwlViTForObjectDetection).to(best_device())


def likelier_half(seen: Entry) -> Entry:
    """The patches with the best logit for an unrelated name. The others hardly ever win a box."""
    logits = seen["shift"] * seen["scale"]
    return {name: values[logits >= np.median(logits)] for name, values in seen.items()}
