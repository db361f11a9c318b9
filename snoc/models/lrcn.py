"""The plain encoder-decoder captioner (LRCN, Donahue et al. 2015). It names seen objects only."""

import torch
from torch import Tensor, nn

from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, Context, Sizes, State, WordCell, normalised
from snoc.models.params import ModelParams

# Weights beside a word's embedding, and beside the hidden state. Both were chosen on val.
SUMMARY_WEIGHT = 0.35
GLIMPSE_WEIGHT = 0.5


class LRCN(WordCell):
    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        self.see = nn.Linear(sizes.feature, params.width)
        self.drop_input = nn.Dropout(params.dropout / 2)
        rnn = nn.LSTM if params.rnn == "lstm" else nn.GRU
        self.rnn = rnn(params.width, params.width, batch_first=True)
        self.glimpse = Glimpse(sizes.region, params.width) if params.attend else None

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        image = normalised(self.see(self.drop_features(self.standard_feature(scene.feature))))
        context = {"summary": image}
        if self.glimpse:
            regions = self.drop_features(self.standard_region(scene.regions))
            context |= self.glimpse.begin(regions, scene.scores > 0)
        hidden = image.tanh()
        # Where the first state is the photo's only way in, it fills the cell too, which lasts.
        cell = torch.zeros_like(image) if self.params.context else image
        return context, (hidden, cell) if self.params.rnn == "lstm" else (hidden,)

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        hidden, state = self.recur(normalised(self.embed(actions)), context, state)
        return self.generate(hidden, context).log_softmax(-1), state

    def recur(self, inputs: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        """Eq. 2: (B, T, H) -> (B, T, H)."""
        if self.params.context:
            inputs = inputs + SUMMARY_WEIGHT * context["summary"][:, None]
        layers = tuple(part[None] for part in state)
        if self.params.rnn == "lstm":
            hidden, layers = self.rnn(self.drop_input(inputs), layers)
        else:
            hidden, last = self.rnn(self.drop_input(inputs), *layers)
            layers = (last,)
        return self.drop(hidden), tuple(part[0] for part in layers)

    def generate(self, hidden: Tensor, context: Context) -> Tensor:
        """The logit of each word (Eq. 6): (B, T, H) -> (B, T, V)."""
        if self.glimpse:
            hidden = hidden + GLIMPSE_WEIGHT * self.glimpse(hidden, context)
        logits: Tensor = self.to_words(hidden)
        return logits


class Glimpse(nn.Module):
    """Attention over the regions. It is not fed back, so all steps are computed at once."""

    def __init__(self, region: int, width: int) -> None:
        super().__init__()
        self.from_region = nn.Linear(region, width)
        self.to_query = nn.Linear(width, width, bias=False)

    def begin(self, regions: Tensor, present: Tensor) -> Context:
        projected = normalised(self.from_region(regions)) * present[..., None]
        return {"regions": projected, "present": present}

    def forward(self, hidden: Tensor, context: Context) -> Tensor:
        """(B, T, H) -> (B, T, H)"""
        regions = context["regions"]
        scores: Tensor = self.to_query(hidden) @ regions.mT / regions.shape[-1] ** 0.5
        return scores.masked_fill(~context["present"][:, None], MASKED).softmax(-1) @ regions
