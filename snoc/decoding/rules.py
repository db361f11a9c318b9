"""The rules of the search. Each changes the scores of the next action, and knows no token."""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from snoc.decoding.actions import FREE, Actions
from snoc.decoding.beam import NEVER


class Rule(Protocol):
    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor, /) -> Tensor:
        """The scores (N, A) of what may follow each hypothesis's actions (N, T) about its photo."""


@dataclass(frozen=True)
class NoRepeats:
    """No object or other content word comes up twice."""

    actions: Actions

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        topics = self.actions.topics[owners]
        come_up = topics.new_zeros(len(topics), int(topics.max()) + 1, dtype=torch.bool)
        come_up.scatter_(1, topics.gather(1, history), True)[:, FREE] = False
        return scores.masked_fill(come_up.gather(1, topics), NEVER)


@dataclass(frozen=True)
class WholeSwitch:
    """Eq. 10: the best slot competes with the words on the whole switch's probability.

    The slots' own probabilities would split it, and a photo with many objects would name none.
    """

    actions: Actions

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        retrievals = scores[:, self.actions.retrieves]
        if not retrievals.numel():
            return scores
        lift = retrievals.logsumexp(1, keepdim=True) - retrievals.amax(1, keepdim=True)
        return scores + lift.nan_to_num(0) * self.actions.retrieves


@dataclass(frozen=True)
class OnlyWhereLikely:
    """A constraint cannot be met at a place where the model finds its object unlikely.

    A search that must name a bottle somewhere will write "people sitting on a bottle". With no
    likely place for it, the constraint stays unmet.
    """

    least: Tensor  # (B, A): the probability that each action needs

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        return scores.masked_fill(scores.exp() < self.least[owners], NEVER)
