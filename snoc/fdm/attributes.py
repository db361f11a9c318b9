"""The two-layer classifier from a region's feature to its attributes (Eq. 4)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from snoc.fdm.params import AttributeParams
from snoc.models.cell import Standardise
from snoc.scene.detections import Floats
from snoc.store.files import Format
from snoc.store.tensors import load_tensors, save_tensors

FORMAT = Format("attribute classifier", 1)

MOST_WORDS = 400  # as many as the bottom-up detector of the paper knows
MOST_PREDICTED = 2
BATCH = 128


class Described(NamedTuple):
    region: int  # its row in `FeatureBank.regions`
    attributes: Mapping[str, float]  # the share of its descriptions that use each word


@dataclass(frozen=True)
class AttributeClassifier:
    words: list[str]
    network: nn.Sequential

    @classmethod
    def train(
        cls, examples: Sequence[Described], features: Floats, params: AttributeParams, seed: int
    ) -> "AttributeClassifier":
        counts = Counter(word for example in examples for word in example.attributes)
        words = [word for word, n in counts.most_common(MOST_WORDS) if n >= params.min_count]
        torch.manual_seed(seed)
        network = _network(features.shape[1], params.width, len(words))
        if words:
            inputs = torch.from_numpy(features[[e.region for e in examples]]).float()
            shares = [[e.attributes.get(word, 0.0) for word in words] for e in examples]
            _fit(network, inputs, torch.tensor(shares), params.epochs)
        return cls(words, network.eval())

    @torch.no_grad()
    def predict(self, features: Floats, min_probability: float) -> list[list[str]]:
        """The likeliest attributes of each region, which may be none: (N, D)."""
        if not self.words:
            return [[] for _ in features]
        probabilities = self.network(torch.from_numpy(features).float()).sigmoid().numpy()
        return [
            [self.words[i] for i in np.argsort(-row)[:MOST_PREDICTED] if row[i] >= min_probability]
            for row in probabilities
        ]

    def save(self, folder: Path) -> None:
        weights = {name: value.numpy() for name, value in self.network.state_dict().items()}
        save_tensors(folder / "weights.safetensors", FORMAT, weights)
        FORMAT.write(folder / "attributes.json", {"words": self.words})

    @classmethod
    def load(cls, folder: Path) -> "AttributeClassifier":
        words = FORMAT.read(folder / "attributes.json")["words"]
        weights = load_tensors(folder / "weights.safetensors", FORMAT)
        width, size = weights["2.weight"].shape
        network = _network(size, width, len(words))
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return cls(words, network.eval())


def _network(size: int, width: int, words: int) -> nn.Sequential:
    hidden, output = nn.Linear(size, width), nn.Linear(width, max(words, 1))
    return nn.Sequential(
        Standardise(size), nn.Dropout(0.3), hidden, nn.ReLU(), nn.Dropout(), output
    )


def _fit(network: nn.Sequential, inputs: torch.Tensor, targets: torch.Tensor, epochs: int) -> None:
    standardise, *_, output = network
    assert isinstance(standardise, Standardise)
    assert isinstance(output, nn.Linear)
    standardise.fit(inputs)
    output.bias.data = targets.mean(0).logit(eps=1e-4)  # Start from each word's base rate.
    optimiser = torch.optim.AdamW(network.parameters(), lr=1e-3, weight_decay=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(inputs)).split(BATCH):
            logits = network(inputs[batch])
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(logits, targets[batch]).backward()
            optimiser.step()
