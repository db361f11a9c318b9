"""The plain encoder-decoder captioner (LRCN, Donahue et al. 2015). It names seen objects only."""

import torch
from torch import Tensor, nn

from snoc.models.batch import SceneBatch
from snoc.models.cell import Cell, Context, Sizes, State
from snoc.models.params import ModelParams


class LRCN(Cell):
    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        self.see = nn.Linear(sizes.feature, params.width)
        rnn = nn.LSTM if params.rnn == "lstm" else nn.GRU
        self.rnn = rnn(params.width, params.width, batch_first=True)

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        image = self.see(self.drop(self.standard_feature(scene.feature)))
        hidden = image.tanh()
        state = (hidden, torch.zeros_like(hidden)) if self.params.rnn == "lstm" else (hidden,)
        return {"summary": image}, state

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        hidden, state = self.recur(self.embed(actions), context, state)
        return self.to_words(hidden).log_softmax(-1), state

    def recur(self, inputs: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        """Eq. 2: (B, T, H) -> (B, T, H). With `model.context`, every step is shown the photo."""
        if self.params.context:
            inputs = inputs + context["summary"][:, None] * self.params.x.get("cs", 1)
        inputs = nn.functional.dropout(inputs, self.params.x.get("din", 0.2), self.training)
        layers = tuple(part[None] for part in state)
        if self.params.rnn == "lstm":
            hidden, layers = self.rnn(inputs, layers)
        else:
            hidden, *layers = self.rnn(inputs, *layers)
        hidden = nn.functional.dropout(
            hidden, self.params.x.get("dout", self.params.dropout), self.training
        )
        return hidden, tuple(part[0] for part in layers)
