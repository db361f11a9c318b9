"""Any image encoder that transformers can load."""

from collections.abc import Callable
from functools import cached_property, partial
from inspect import signature
from typing import Any

from PIL.Image import Image

from snoc.runtime.errors import SnocError
from snoc.vision.encoders.layouts import from_hidden_state
from snoc.vision.hub import HubModel
from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoding


class TransformersEncoder:
    """The photo is squashed to a square and not cropped, so that every box lies on the map."""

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
        return from_hidden_state(output.last_hidden_state[0].cpu().numpy())

    @cached_property
    def _normalisation(self) -> tuple[list[float], list[float]]:
        config = self._model.read_json("preprocessor_config.json")
        if not config.get("do_normalize", True) or "image_mean" not in config:
            return [0.0], [1.0]
        return config["image_mean"], config["image_std"]

    @cached_property
    def _network(self) -> Callable[..., Any]:
        from transformers import AutoModel

        from snoc.runtime.device import best_device

        model = self._model.load(AutoModel)
        network: Any = getattr(model, "vision_model", model).to(best_device())
        arguments = signature(network.forward).parameters
        # A decoder's queries and a masked autoencoder's shuffled patches would pass for a map.
        unordered = model.config.is_encoder_decoder or "noise" in arguments
        if unordered or "pixel_values" not in arguments:
            raise SnocError(
                f"encoder.name {self._params.name} is a {model.config.model_type} model, which "
                "gives no feature map of a photo. Choose a ViT, CLIP, Swin, ResNet or the like."
            )
        any_size = "interpolate_pos_encoding"
        return partial(network, **({any_size: True} if any_size in arguments else {}))
