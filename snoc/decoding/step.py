"""One step of a search over a captioner's actions."""

from torch import Tensor

from snoc.decoding.beam import NEVER
from snoc.language.tokenizer import END, PAD, START, UNKNOWN
from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, Cell, State, rows_of


class CaptionStep:
    """A cell bound to a batch of photos. `bonus` (B, A) is added to its logits."""

    def __init__(self, cell: Cell, scene: SceneBatch, bonus: Tensor) -> None:
        self._cell, self._bonus = cell, bonus
        self._context, self.initial = cell.begin(scene)

    def __call__(self, actions: Tensor, owners: Tensor, state: State) -> tuple[Tensor, State]:
        logits, state = self._cell(actions[:, None], rows_of(self._context, owners), state)
        log_probs = (logits[:, 0].float() + self._bonus[owners]).log_softmax(-1)
        log_probs = log_probs.masked_fill(log_probs < MASKED / 2, NEVER)
        log_probs[:, [PAD, START, UNKNOWN]] = NEVER
        log_probs[actions == START, END] = NEVER
        return log_probs, state

    def reorder(self, state: State, rows: Tensor) -> State:
        return self._cell.reorder(state, rows)
