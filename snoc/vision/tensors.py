"""What the torch back ends share: photos into tensors, and a faster form of a frozen network."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from snoc.runtime.device import best_device

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def pixels(
    image: Image.Image,
    size: tuple[int, int],
    mean: Sequence[float] = IMAGENET_MEAN,
    std: Sequence[float] = IMAGENET_STD,
) -> Tensor:
    """The whole photo, resized to (width, height) and normalised: (1, 3, height, width)."""
    resized = np.array(image.resize(size, Image.Resampling.BILINEAR))
    values = torch.from_numpy(resized).to(best_device()) / 255
    values = (values - values.new_tensor(mean)) / values.new_tensor(std)
    return values[None].permute(0, 3, 1, 2)


def fold_batch_norms(network: nn.Module, norm_class: type[nn.Module], eps: float = 1e-5) -> None:
    """Merge each frozen batch norm into the convolution registered just before it."""
    for parent in list(network.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and isinstance(norm, norm_class):
                state = norm.state_dict()
                mean, variance = state["running_mean"], state["running_var"]
                conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(
                    conv.weight, conv.bias, mean, variance, eps, state["weight"], state["bias"]
                )
                setattr(parent, name, nn.Identity())
