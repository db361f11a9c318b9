"""A batch of sentences as one sequence of a transformer, under a mask that keeps them apart.

So a photo's tokens are read once for all its captions and all its beams, no padding is computed,
and a beam reorders a mask where it would otherwise copy every layer's keys and values.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad


class Packed(NamedTuple):
    cache: Any  # the keys and values of every token so far; it only grows
    sees: Tensor  # (B, S): which of those tokens each sentence has read

    @classmethod
    def empty(cls, like: Tensor) -> "Packed":
        """With a sentence for each row of `like`, and on its device."""
        from transformers import DynamicCache

        return cls(DynamicCache(), like.new_zeros(len(like), 0, dtype=torch.bool))

    def take(self, rows: Tensor) -> "Packed":
        return Packed(self.cache, self.sees[rows])

    def read(self, model: Any, inputs: Tensor, present: Tensor) -> tuple[Tensor, "Packed"]:
        """The hidden states of each sentence's next inputs: (B, T, H), (B, T) -> (B, T, H)."""
        before = pad(self.sees, (0, self.cache.get_seq_length() - self.sees.shape[1]))
        owners = present.nonzero()[:, 0]
        own = torch.arange(len(present), device=owners.device)[:, None] == owners
        mask = torch.cat([before[owners], own[owners].tril()], 1)
        positions = mask.sum(1) - 1
        # By place, since transformers is renaming the cache's argument.
        output = model(None, mask[None, None], positions[None], self.cache, inputs[present][None])
        hidden = torch.zeros_like(inputs).index_put((present,), output[0][0].to(inputs.dtype))
        return hidden, Packed(self.cache, torch.cat([before, own], 1))
