"""Ways to choose a memory slot: the paper's, one that scores better, and the paper's ablation."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from snoc.models.batch import TRAITS
from snoc.models.cell import MASKED, normalised
from snoc.models.params import ModelParams


class Slots(NamedTuple):
    keys: Tensor  # (B, M, K)
    inputs: Tensor  # (B, M, H): what the LSTM reads after retrieving the slot
    summary: Tensor  # (B, H) or a scalar: what it may be told of the whole memory


class FeatureAddressing(nn.Module):
    """The key is the region's feature, and the query a linear map of the state (Eq. 7-8)."""

    def __init__(self, width: int, key: int) -> None:
        super().__init__()
        self.to_query = nn.Linear(width, key, bias=False)

    def write(self, features: Tensor, words: Tensor, traits: Tensor, filled: Tensor) -> Slots:
        """(B, M, D), (B, M, H), (B, M, TRAITS), (B, M)"""
        return Slots(features, words, words.new_zeros(()))

    def forward(
        self, hidden: Tensor, keys: Tensor, closed: Tensor, used: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Each slot's logit (B, T, M), and what the memory adds to the switch's (B, T, 1).

        `closed` (B, 1, M) marks slots that cannot be chosen, `used` (B, T, M) those that have been.
        """
        scores = self.to_query(hidden) @ keys.mT / keys.shape[-1] ** 0.5
        return scores.masked_fill(closed, MASKED), torch.zeros_like(scores[..., :1])


class DescribedAddressing(FeatureAddressing):
    """The key also holds the slot's word, and how sure, large and numerous its object is.

    Those carry over to a novel object, as its feature does not. The better the best slot fits,
    the readier the switch is to retrieve.
    """

    def __init__(self, width: int, region: int) -> None:
        super().__init__(width, width)
        self.from_feature = nn.Linear(region, width)
        self.from_traits = nn.Sequential(
            nn.Linear(TRAITS, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.to_summary = nn.Linear(width, width, bias=False)
        self.used_penalty = nn.Parameter(torch.tensor(3.0))

    def write(self, features: Tensor, words: Tensor, traits: Tensor, filled: Tensor) -> Slots:
        inputs = words + normalised(self.from_feature(features))
        keys = inputs + normalised(self.from_traits(traits))
        return Slots(keys, inputs, normalised(self.to_summary((keys * filled[..., None]).sum(1))))

    def forward(
        self, hidden: Tensor, keys: Tensor, closed: Tensor, used: Tensor
    ) -> tuple[Tensor, Tensor]:
        scores = super().forward(hidden, keys, closed, used)[0] - self.used_penalty * used
        return scores, scores.logsumexp(-1, keepdim=True)


class RandomAddressing(DescribedAddressing):
    """The choice of slot is left to chance: to the low digits of its key, so that it repeats."""

    def forward(
        self, hidden: Tensor, keys: Tensor, closed: Tensor, used: Tensor
    ) -> tuple[Tensor, Tensor]:
        _, evidence = super().forward(hidden, keys, closed, used)
        chance = (keys.detach()[:, None, :, 0] * 100 % 1).expand(used.shape)
        return chance.masked_fill(closed, MASKED), evidence


def make_addressing(params: ModelParams, region: int) -> FeatureAddressing:
    match params.addressing:
        case "described":
            return DescribedAddressing(params.width, region)
        case "feature":
            return FeatureAddressing(params.width, region)
        case "random":
            return RandomAddressing(params.width, region)
