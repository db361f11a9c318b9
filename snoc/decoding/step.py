"""One step of a search over a captioner's actions."""

import torch
from torch import Tensor

from snoc.decoding.beam import NEVER
from snoc.decoding.params import DecodeParams
from snoc.language.vocabulary import END, NO_WORD, PAD, START, UNKNOWN
from snoc.language.words import FUNCTION_WORDS
from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, State
from snoc.models.network import Network
from snoc.scene.detections import EMPTY


class CaptionStep:
    """A cell bound to a batch of photos, with the actions that no caption may take ruled out.

    Its state is the cell's, after one tensor of its own: which topics have come up. A topic is a
    class, by whichever name or slot, or any other content word. Topic 0 may always come up again.
    """

    def __init__(self, network: Network, scene: SceneBatch, params: DecodeParams) -> None:
        self._cell, self._params = network.cell, params
        vocabulary, batch, tensor = network.vocabulary, len(scene.labels), scene.labels.new_tensor
        self._words = len(vocabulary)
        mentions = map(vocabulary.lexicon.mention, vocabulary.tokens)
        named = tensor([mention.label if mention else EMPTY for mention in mentions])
        # The class that each action names, or EMPTY: (B, A)
        self.objects = torch.cat([named.expand(batch, -1), self._cell.retrievable(scene)], 1)
        wordless = [label for label, word in enumerate(vocabulary.object_words) if word == NO_WORD]
        self._bonus = params.novel_bonus * torch.isin(self.objects, tensor(wordless))

        topics = [0 if token in FUNCTION_WORDS else i for i, token in enumerate(vocabulary.tokens)]
        topics += [0] * (self.objects.shape[1] - self._words)
        self._topics = torch.where(
            self.objects == EMPTY, tensor(topics), self._words + self.objects
        )
        self._context, state = self._cell.begin(scene)
        come_up = scene.filled.new_zeros(batch, self._words + len(vocabulary.lexicon))
        self.initial: State = (come_up, *state)

    def __call__(self, actions: Tensor, owners: Tensor, state: State) -> tuple[Tensor, State]:
        context = {name: value[owners] for name, value in self._context.items()}
        log_probs, cell_state = self._cell(actions[:, None], context, state[1:])
        scores = (log_probs[:, 0].float() + self._bonus[owners]).log_softmax(-1)
        scores = scores.masked_fill(scores < MASKED / 2, NEVER)
        scores[:, [PAD, START, UNKNOWN]] = NEVER
        scores[actions == START, END] = NEVER

        come_up = state[0]
        if self._params.no_repeats:
            topics = self._topics[owners]
            come_up = come_up.scatter(1, topics.gather(1, actions[:, None]), True)
            come_up[:, 0] = False
            scores = scores.masked_fill(come_up.gather(1, topics), NEVER)
        if scores.shape[1] > self._words:
            scores[:, self._words :] = switched(scores[:, self._words :])
        return scores, (come_up, *cell_state)


def switched(retrievals: Tensor) -> Tensor:
    """Eq. 10: the best slot competes with the words on the whole switch's probability: (N, 2M).

    The slots' own probabilities would split it, and a photo with many objects would name none.
    """
    lift = retrievals.logsumexp(1, keepdim=True) - retrievals.amax(1, keepdim=True)
    return retrievals + lift.nan_to_num(0)
