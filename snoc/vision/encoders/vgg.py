"""VGG-16 (Simonyan and Zisserman 2015) through torchvision: the SNOC paper's encoder."""

from functools import cached_property
from typing import Any

from PIL.Image import Image

from snoc.vision.params import EncoderParams
from snoc.vision.protocols import Encoding
from snoc.vision.weights import WeightsFile, downloading

PUBLISHED = "IMAGENET1K_V1"


class Vgg16:
    """The global feature is fc7 and the feature map is conv5_3, each after its ReLU."""

    def __init__(self, params: EncoderParams) -> None:
        self._size = params.size
        self._weights = WeightsFile(params.weights) if params.weights else None

    @property
    def fingerprint(self) -> dict[str, Any]:
        weights = self._weights.sha256 if self._weights else PUBLISHED
        return {"backend": "vgg16", "size": self._size, "weights": weights, "runtime": "torch-fp32"}

    def encode(self, image: Image) -> Encoding:
        import torch

        from snoc.vision.tensors import pixels

        network = self._network
        with torch.inference_mode():
            conv5 = network.features[:-1](pixels(image, (self._size, self._size)))
            pool5 = network.avgpool(network.features[-1](conv5))
            fc7 = network.classifier[:-1](pool5.flatten(1))
        return Encoding(fc7[0].cpu().numpy(), conv5[0].cpu().numpy())

    @cached_property
    def _network(self) -> Any:
        import torch
        from torchvision.models import vgg16

        from snoc.runtime.device import best_device

        if self._weights is None:
            with downloading("VGG-16", "encoder.weights"):
                return vgg16(weights=PUBLISHED).to(best_device()).eval()
        with torch.device("meta"):  # Drawing 138 million random weights takes seconds.
            network = vgg16()
        network.classifier[-1] = torch.nn.Identity()  # The file may have any number of classes.
        network.to_empty(device=best_device())
        self._weights.load_into(network, "VGG-16", spare=["classifier.6.*"])
        return network.eval()
