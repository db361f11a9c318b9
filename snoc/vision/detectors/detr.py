"""DETR (Carion et al. 2020) through transformers."""

from functools import cached_property
from typing import Any

from PIL.Image import Image

from snoc.runtime.errors import SnocError
from snoc.vision.hub import HubModel
from snoc.vision.params import DetectorParams
from snoc.vision.protocols import Detections

# COCO numbers 90 classes but has boxes for 80, so a detector trained on it never finds these.
NEVER_BOXED_IN_COCO = {
    12: "street sign", 26: "hat", 29: "shoe", 30: "eye glasses", 45: "plate",
    66: "mirror", 68: "window", 69: "desk", 71: "door", 83: "blender",
}  # fmt: skip


class Detr:
    """A box's feature is the decoder's output for the query that found it."""

    def __init__(self, params: DetectorParams) -> None:
        self._params = params
        self._model = HubModel(params.name, params.revision)

    @property
    def fingerprint(self) -> dict[str, Any]:
        settings = self._params.model_dump(include={"backend", "size", "max_size", "top"})
        return {**settings, "revision": self._model.commit, "runtime": "torch-fp32"}

    @property
    def classes(self) -> list[str]:
        return list(self._labels.values())

    def detect(self, image: Image, name: str) -> Detections:
        import torch

        from snoc.vision.tensors import pixels

        scale = min(self._params.size / min(image.size), self._params.max_size / max(image.size))
        width, height = (max(round(side * scale), 32) for side in image.size)
        with torch.inference_mode():
            output = self._network(pixel_values=pixels(image, (width, height)))
        scores, labels = output.logits[0].softmax(-1)[:, list(self._labels)].max(-1)
        top = scores.argsort(descending=True, stable=True)[: self._params.top]
        centre, extent = output.pred_boxes[0].split(2, dim=-1)
        boxes = torch.cat([centre - extent / 2, centre + extent / 2], dim=-1).clamp(0, 1)
        found = boxes, scores, labels, output.last_hidden_state[0]
        return Detections(*(values[top].cpu().numpy() for values in found))

    @cached_property
    def _labels(self) -> dict[int, str]:
        """The name of each logit that stands for a class."""
        config = self._model.read_json("config.json")
        if config.get("model_type") != "detr":
            raise SnocError(
                f"detector.name {self._params.name} is a {config.get('model_type')} model, "
                "but detector.backend is detr."
            )
        labels = sorted((int(index), name) for index, name in config["id2label"].items())
        return {i: name for i, name in labels if name not in ("N/A", NEVER_BOXED_IN_COCO.get(i))}

    @cached_property
    def _network(self) -> Any:
        import torch
        from transformers.models.detr import modeling_detr

        from snoc.runtime.device import best_device
        from snoc.vision.tensors import fold_batch_norms

        with torch.inference_mode(False):
            network = self._model.load(modeling_detr.DetrForObjectDetection)
            fold_batch_norms(network, modeling_detr.DetrFrozenBatchNorm2d)
            return network.to(best_device(), memory_format=torch.channels_last)
