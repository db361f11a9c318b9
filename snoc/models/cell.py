"""The interface that teacher forcing, sampling and every search share.

A cell reads and predicts actions. The first V are its tokenizer's tokens. A cell with a memory
adds two for each slot m: V + 2m retrieves its object, and V + 2m + 1 retrieves it in the plural.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from snoc.language.tokenizer import Tokenizer, WordTokenizer
from snoc.language.vocabulary import Vocabulary
from snoc.models.batch import SceneBatch, SentenceBatch
from snoc.models.params import ModelParams

MASKED = -1e4  # a logit that no softmax picks, and that keeps gradients finite

Context = dict[str, Tensor]  # fixed for a photo; one row each
State = Any  # changes at every step; by default, tensors with one row a sentence


class Sizes(NamedTuple):
    vocabulary: int  # V
    feature: int  # G
    region: int  # D


class Standardise(nn.Module):
    """Gives any extractor's features zero mean and unit scale, by the training photos."""

    mean: Tensor
    scale: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("scale", torch.ones(()))

    def fit(self, features: Tensor) -> None:
        if len(features) > 1:
            self.mean.copy_(features.mean(0))
            self.scale.copy_((features - self.mean).std().clamp(min=1e-6))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.scale


def normalised(values: Tensor) -> Tensor:
    """Of unit scale, so that no input drowns the others however its weights grow."""
    return nn.functional.layer_norm(values, values.shape[-1:])


def rows_of(context: Context, owners: Tensor) -> Context:
    """With one row for each sentence, where `owners` says which photo it is about."""
    return {name: value[owners] for name, value in context.items()}


class Cell(nn.Module, ABC):
    shares_photos = False  # whether `begin` is so costly that a photo's sentences should share it
    photos_at_once = 128  # in a search

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__()
        self.params, self.sizes = params, sizes

    @abstractmethod
    def tokenizer(self, vocabulary: Vocabulary) -> Tokenizer: ...

    @abstractmethod
    def initialise(self, sample: SceneBatch) -> None:
        """Before training, take what it needs from some training photos."""

    @abstractmethod
    def begin(self, scene: SceneBatch) -> tuple[Context, State]: ...

    @abstractmethod
    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        """Log-probabilities of the action that follows each one: (B, T) -> (B, T, A).

        T is a sentence's length in teacher forcing, and 1 in a search.
        """

    def reorder(self, state: State, rows: Tensor) -> State:
        """The state of these sentences, which may repeat: a beam drops some and forks others."""
        return tuple(part[rows] for part in state)

    def actions(self, sentences: SentenceBatch, scene: SceneBatch) -> Tensor:
        """The actions that spell the sentences: (B, T)."""
        return sentences.words

    def retrievable(self, scene: SceneBatch) -> Tensor:
        """The class of each action past the vocabulary: (B, A - V)."""
        return scene.labels[:, :0]

    def trained_weights(self) -> dict[str, Tensor]:
        """All that training changes, and so all that is saved."""
        frozen = {name for name, weights in self.named_parameters() if not weights.requires_grad}
        return {name: value for name, value in self.state_dict().items() if name not in frozen}

    def restore(self, weights: dict[str, Tensor]) -> None:
        if odd := weights.keys() ^ self.trained_weights().keys():
            raise KeyError(min(odd))
        self.load_state_dict(weights, strict=False)


class WordCell(Cell):
    """A cell that learns from nothing, with a token for each word of its training sentences."""

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        self.standard_feature = Standardise(sizes.feature)
        self.standard_region = Standardise(sizes.region)
        self.drop = nn.Dropout(params.dropout)
        self.drop_features = nn.Dropout(params.feature_dropout)
        self.embed = nn.Embedding(sizes.vocabulary, params.width)
        self.to_words = nn.Linear(params.width, sizes.vocabulary)
        nn.init.normal_(self.embed.weight, std=0.1)

    def tokenizer(self, vocabulary: Vocabulary) -> Tokenizer:
        return WordTokenizer(vocabulary.words)

    def initialise(self, sample: SceneBatch) -> None:
        self.standard_feature.fit(sample.feature)
        self.standard_region.fit(sample.regions[sample.scores > 0])
