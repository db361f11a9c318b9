"""The rules of the search. Each changes the scores of the next action, and knows no token."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import pad

from snoc.decoding.actions import FREE, NOTHING, Actions
from snoc.decoding.beam import NEVER

LIKELY_END, EARLY_END_COST = 0.05, 20.0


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


@dataclass(frozen=True)
class OneOfAKind:
    """There are no "two Maxes": an object with a proper name is retrieved in the singular."""

    plurals: Tensor  # (B, A): the actions that would retrieve several of one

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        return scores.masked_fill(self.plurals[owners], NEVER)


@dataclass(frozen=True)
class NoEarlyEnd:
    """A sentence ends only where the model might have ended it, and not "on top of a brown".

    This is a cost and no ban, since a sentence must end somewhere.
    """

    actions: Actions

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        return scores - EARLY_END_COST * (self.actions.ends & (scores < log(LIKELY_END)))


@dataclass(frozen=True)
class NeverSpelled:
    """A proxy is retrieved and not written as words, or Max would stand "next to a dog"."""

    spellings: Tensor  # (B, Q, L): the actions of each phrase that is ruled out

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        spellings = self.spellings[owners]
        last = (spellings != NOTHING) & (pad(spellings[..., 1:], (0, 1), value=NOTHING) == NOTHING)
        rows, phrases, places = (_reached(spellings, history) & last).nonzero(as_tuple=True)
        return scores.index_put((rows, spellings[rows, phrases, places]), scores.new_tensor(NEVER))


@dataclass(frozen=True)
class WholeProxies:
    """After a retrieval comes the rest of its proxy, whatever the other `rules` say.

    Where the model meant another phrase that starts alike ("tennis players", with a tennis racket
    in memory), the sentence is dropped. Nothing is joined to a proxy, so a name stays as given.
    """

    actions: Actions
    rules: Sequence[Rule]
    least: Tensor  # (B, Q): the probability that each further word of a proxy needs

    def __call__(self, scores: Tensor, history: Tensor, owners: Tensor) -> Tensor:
        ruled = scores
        for rule in self.rules:
            ruled = rule(ruled, history, owners)
        proxies = pad(self.actions.retrieving[owners], (0, 1), value=NOTHING)
        rows, phrases, places = _reached(proxies, history)[..., 1:].nonzero(as_tuple=True)
        following = proxies[rows, phrases, places + 1]
        done = following == NOTHING
        ruled[rows[done]] = ruled[rows[done]].masked_fill(self.actions.joins, NEVER)
        rows, phrases, following = rows[~done], phrases[~done], following[~done]
        own = scores[rows, following]
        ruled[rows] = NEVER
        ruled[rows, following] = own.masked_fill(
            own.exp() < self.least[owners[rows], phrases], NEVER
        )
        return ruled


def _reached(phrases: Tensor, history: Tensor) -> Tensor:
    """Whether the history ends with all of a phrase up to each place: (N, Q, L) -> (N, Q, L)."""
    reached = torch.zeros_like(phrases, dtype=torch.bool)
    for place in range(min(phrases.shape[-1], history.shape[1])):
        recent = history[:, None, history.shape[1] - place :]
        reached[..., place] = (phrases[..., :place] == recent).all(-1)
    return reached
