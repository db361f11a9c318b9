"""One step of a search over a captioner's actions."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from snoc.decoding.beam import NEVER
from snoc.decoding.rules import Rule
from snoc.language.tokenizer import END, PAD, START, UNKNOWN
from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, Cell, rows_of


class Hypotheses(NamedTuple):
    history: Tensor  # (N, T): the actions so far
    state: Any  # the cell's own


class CaptionStep:
    """A cell bound to a batch of photos, under a rule. `bonus` (B, A) is added to its logits."""

    def __init__(self, cell: Cell, scene: SceneBatch, bonus: Tensor, rule: Rule) -> None:
        self._cell, self._bonus, self._rule = cell, bonus, rule
        self._context, state = cell.begin(scene)
        self.initial = Hypotheses(scene.labels[:, :0], state)

    def __call__(
        self, actions: Tensor, owners: Tensor, before: Hypotheses
    ) -> tuple[Tensor, Hypotheses]:
        context = rows_of(self._context, owners)
        log_probs, state = self._cell(actions[:, None], context, before.state)
        scores = (log_probs[:, 0].float() + self._bonus[owners]).log_softmax(-1)
        scores = scores.masked_fill(scores < MASKED / 2, NEVER)
        scores[:, [PAD, START, UNKNOWN]] = NEVER
        scores[actions == START, END] = NEVER
        history = torch.cat([before.history, actions[:, None]], 1)
        return self._rule(scores, history, owners), Hypotheses(history, state)

    def reorder(self, hypotheses: Hypotheses, rows: Tensor) -> Hypotheses:
        return Hypotheses(hypotheses.history[rows], self._cell.reorder(hypotheses.state, rows))
