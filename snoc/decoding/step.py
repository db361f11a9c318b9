"""One step of a search over a captioner's actions."""

import torch
from torch import Tensor

from snoc.decoding.beam import NEVER
from snoc.decoding.params import DecodeParams
from snoc.language.vocabulary import END, PAD, START, UNKNOWN
from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, State
from snoc.models.network import Network
from snoc.vision.regions import EMPTY


class CaptionStep:
    """A cell bound to a batch of photos, with the actions that no caption may take ruled out.

    Its state is the cell's, after one tensor of its own: which classes have been named (N, 1 + C).
    """

    def __init__(self, network: Network, scene: SceneBatch, params: DecodeParams) -> None:
        self._cell, self._params = network.cell, params
        vocabulary, batch = network.vocabulary, len(scene.labels)
        self._words = len(vocabulary)
        mentions = map(vocabulary.lexicon.mention, vocabulary.tokens)
        named_by_word = scene.labels.new_tensor([m.label if m else EMPTY for m in mentions])
        # The class that each action names, or EMPTY: (B, A)
        self.objects = torch.cat(
            [named_by_word.expand(batch, -1), self._cell.retrievable(scene)], 1
        )
        self._context, state = self._cell.begin(scene)
        named = scene.filled.new_zeros(batch, 1 + len(vocabulary.lexicon))
        self.initial: State = (named, *state)
        x = params.x
        novel = torch.isin(self.objects, torch.tensor(vocabulary.novel))
        self._bias = novel * x.get("bonus", 0.0)
        if x.get("ground"):
            found = (self.objects[:, :, None] == scene.labels[:, None]).any(-1)
            person = vocabulary.lexicon.label("person")
            self._bias = self._bias - x["ground"] * (
                ~found
                & (self.objects != EMPTY)
                & (self.objects != person)
                & novel.any(1, keepdim=True)
            )

    def __call__(self, actions: Tensor, owners: Tensor, state: State) -> tuple[Tensor, State]:
        context = {name: value[owners] for name, value in self._context.items()}
        log_probs, cell_state = self._cell(actions[:, None], context, state[1:])
        scores = log_probs[:, 0] + self._bias[owners]
        if self._params.x.get("renorm"):
            scores = scores.log_softmax(-1)
        scores = scores.masked_fill(scores < MASKED / 2, NEVER)
        scores[:, [PAD, START, UNKNOWN]] = NEVER
        scores[actions == START, END] = NEVER

        named = state[0]
        if self._params.name_once:
            columns = self.objects[owners] - EMPTY  # Column 0 stands for no object.
            named = named.scatter(1, columns.gather(1, actions[:, None]), True)
            named[:, 0] = False
            scores = scores.masked_fill(named.gather(1, columns), NEVER)
        if scores.shape[1] > self._words:
            scores[:, self._words :] = switched(scores[:, self._words :])
        return scores, (named, *cell_state)


def switched(retrievals: Tensor) -> Tensor:
    """Eq. 10: the best slot competes with the words on the whole switch's probability: (N, 2M).

    The slots' own probabilities would split it, and a photo with many objects would name none.
    """
    lift = retrievals.logsumexp(1, keepdim=True) - retrievals.amax(1, keepdim=True)
    return retrievals + lift.nan_to_num(0)
