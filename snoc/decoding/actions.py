"""What a network's actions mean, so that the rules of the search need no token."""

from typing import NamedTuple

import torch
from torch import Tensor

from snoc.language.words import FUNCTION_WORDS
from snoc.models.batch import SceneBatch
from snoc.models.network import Network
from snoc.scene.detections import EMPTY

FREE = 0  # the topic of the words that a caption may repeat


class Actions(NamedTuple):
    objects: Tensor  # (B, A): the class that each action names, or EMPTY
    topics: Tensor  # (B, A): a number for each class, by any name or slot, and each content word
    retrieves: Tensor  # (A,): whether it is a retrieval, and not a word

    @classmethod
    def of(cls, network: Network, scene: SceneBatch) -> "Actions":
        words = [piece.strip() for piece in network.tokenizer.pieces]
        mentions = map(network.vocabulary.lexicon.mention, words)
        tensor, slots = scene.labels.new_tensor, network.cell.retrievable(scene)
        named = tensor([mention.label if mention else EMPTY for mention in mentions])
        objects = torch.cat([named.expand(len(slots), -1), slots], 1)
        topics = [FREE if word in FUNCTION_WORDS else i for i, word in enumerate(words)]
        topics += [FREE] * slots.shape[1]
        return cls(
            objects,
            torch.where(objects == EMPTY, tensor(topics), len(words) + objects),
            torch.arange(objects.shape[1], device=objects.device) >= len(words),
        )
