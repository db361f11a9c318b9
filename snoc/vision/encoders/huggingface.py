"""Any image encoder that transformers can load."""

from functools import cached_property
from typing import Any

import numpy as np
from PIL.Image import Image

from snoc.vision.hub import HubModel
from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoding


class TransformersEncoder:
    """The global feature is the mean of the feature map, after the class token if there is one.

    The photo is squashed to a square and not cropped, so that every box lies on the map.
    """

    def __init__(self, params: EncoderParams) -> None:
        self._params = params
        self._model = HubModel(params.name, params.revision)

    @property
    def fingerprint(self) -> dict[str, Any]:
        settings = self._params.model_dump(include={"backend", "size"})
        return {**settings, "revision": self._model.commit, "runtime": "torch-fp32"}

    def encode(self, image: Image) -> Encoding:
        import torch

        from snoc.vision.tensors import pixels

        network, size = self._network, self._params.size
        with torch.inference_mode():
            output = network(pixel_values=pixels(image, (size, size), *self._normalisation))
        hidden = output.last_hidden_state[0].cpu().numpy()
        if hidden.ndim == 3:  # a convolutional network: (D, height, width)
            return Encoding(hidden.mean((1, 2)), hidden)
        side = int(len(hidden) ** 0.5)
        prefix, patches = np.split(hidden, [len(hidden) - side * side])
        feature = np.concatenate([*prefix[:1], patches.mean(0)])
        return Encoding(feature, patches.T.reshape(-1, side, side))

    @cached_property
    def _normalisation(self) -> tuple[list[float], list[float]]:
        config = self._model.read_json("preprocessor_config.json")
        return config["image_mean"], config["image_std"]

    @cached_property
    def _network(self) -> Any:
        from transformers import AutoModel

        from snoc.device import best_device

        network = self._model.load(AutoModel)
        return getattr(network, "vision_model", network).to(best_device())
