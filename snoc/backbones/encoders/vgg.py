"""VGG-16 (Simonyan and Zisserman 2015) through torchvision: the SNOC paper's encoder."""

from typing import Any

from snoc.backbones.networks import SquareEncoder
from snoc.backbones.params import EncoderParams
from snoc.backbones.protocols import Encoding
from snoc.backbones.runtimes import Frozen, Outputs
from snoc.backbones.weights import WeightsFile, downloading

PUBLISHED = "IMAGENET1K_V1"


class Vgg16(SquareEncoder):
    """The global feature is fc7 and the feature map is conv5_3, each after its ReLU."""

    def __init__(self, params: EncoderParams) -> None:
        super().__init__(params)
        self._weights = WeightsFile(params.weights) if params.weights else None

    @property
    def frozen(self) -> Frozen:
        size, weights = self._params.size, self._weights.sha256 if self._weights else PUBLISHED
        return Frozen({"backend": "vgg16", "size": size, "weights": weights}, self._load, size)

    def _read(self, outputs: Outputs) -> Encoding:
        return Encoding(*outputs)

    def _load(self) -> Any:
        import torch
        from torchvision.models import vgg16

        from snoc.backbones.tensors import FromPixels

        if self._weights is None:
            with downloading("VGG-16", "encoder.weights"):
                return FromPixels(vgg16(weights=PUBLISHED), _fc7_and_conv5)
        with torch.device("meta"):  # Drawing 138 million random weights takes seconds.
            network = vgg16()
        network.classifier[-1] = torch.nn.Identity()  # The file may have any number of classes.
        network.to_empty(device="cpu")
        self._weights.load_into(network, "VGG-16", spare=["classifier.6.*"])
        return FromPixels(network, _fc7_and_conv5)


def _fc7_and_conv5(network: Any, photos: Any) -> tuple[Any, Any]:
    conv5 = network.features[:-1](photos)
    pool5 = network.avgpool(network.features[-1](conv5))
    return network.classifier[:-1](pool5.flatten(1)), conv5
