"""The switch (Wu, Jiang and Yang 2022, Eq. 7-9): a head that lets any cell retrieve a noun."""

import torch
from torch import Tensor, nn

from snoc.models.addressing import Slots, make_addressing
from snoc.models.batch import TRAITS, SceneBatch
from snoc.models.cell import MASKED, Context
from snoc.models.params import ModelParams


class Switch(nn.Module):
    def __init__(self, params: ModelParams, region: int) -> None:
        super().__init__()
        self.addressing = make_addressing(params, region)
        self.to_switch = nn.Linear(params.width, 1)
        self.to_plural = nn.Linear(params.width, 1)
        self.traits_to_plural = nn.Linear(TRAITS, 1, bias=False)

    def begin(self, scene: SceneBatch, features: Tensor, words: Tensor) -> tuple[Slots, Context]:
        """Write the memory, from each slot's region (B, M, D) and embedded word (B, M, H)."""
        slots = self.addressing.write(features, words, scene.traits, scene.filled)
        # Eq. 8 sums the scores of slots with one value. The first of them speaks for them all.
        same_value = (scene.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        return slots, {
            "keys": same_value.float() @ slots.keys,
            "closed": (~scene.filled | same_value.tril(-1).any(-1))[:, None],
            "plural": self.traits_to_plural(scene.traits).mT,
        }

    def forward(self, hidden: Tensor, context: Context, used: Tensor) -> Tensor:
        """The switch's logit, shared out by slot and by number: (B, T, H) -> (B, T, 2M).

        It joins the words' logits in one softmax, so Eq. 10 compares probabilities.
        """
        scores, evidence = self.addressing(hidden, context["keys"], context["closed"], used)
        switch = self.to_switch(hidden) + evidence
        by_slot: Tensor = (switch + scores.log_softmax(-1)).masked_fill(context["closed"], MASKED)
        plural = self.to_plural(hidden) + context["plural"]
        by_number = nn.functional.logsigmoid(torch.stack([-plural, plural], -1))
        return (by_slot[..., None] + by_number).flatten(2)


def retrievals(actions: Tensor, words: int, used: Tensor) -> tuple[Tensor, Tensor]:
    """Which retrieval each action is (B, T, 2M), and the slots used up to it (B, T, M).

    `used` (B, M) marks the slots that were retrieved before these actions.
    """
    retrieved = actions[..., None] == words + torch.arange(2 * used.shape[1], device=used.device)
    return retrieved, used[:, None] | (retrieved.unflatten(-1, (-1, 2)).sum(-1).cumsum(1) > 0)
