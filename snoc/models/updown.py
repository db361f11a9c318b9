"""Up-Down (Anderson et al. 2018), the captioner of the FDM paper."""

import torch
from torch import Tensor, nn

from snoc.models.batch import SceneBatch
from snoc.models.cell import MASKED, Context, Sizes, State, WordCell, normalised
from snoc.models.params import ModelParams


class UpDown(WordCell):
    """One LSTM chooses which regions to attend to, and a second one writes.

    It sees the photo through its regions alone. Where the original concatenates an LSTM's
    inputs they are summed, which costs half as much, and the second LSTM has a residual
    connection, without which it learns to look at the photo too slowly for a small data set.
    """

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        width, attention = params.width, params.width // 2
        self.see = nn.Linear(sizes.region, width)
        self.attention_lstm = nn.LSTMCell(width, width)
        self.language_lstm = nn.LSTMCell(width, width)
        self.to_key = nn.Linear(width, attention)
        self.to_query = nn.Linear(width, attention, bias=False)
        self.to_score = nn.Linear(attention, 1, bias=False)

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        present = scene.scores > 0
        regions = normalised(self.see(self.drop_features(self.standard_region(scene.regions))))
        regions = regions * present[..., None]
        mean = regions.sum(1) / present.sum(1, keepdim=True).clamp(min=1)
        context = {
            "regions": regions,
            "keys": self.to_key(regions),
            "present": present,
            "mean": mean,
        }
        return context, (torch.zeros_like(mean),) * 4

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        attention, language = state[:2], state[2:]
        outputs = []
        for word in (normalised(self.embed(actions)) + context["mean"][:, None] / 2).unbind(1):
            attention = self.attention_lstm(word + language[0], attention)
            attended = self.attend(attention[0], context)
            language = self.language_lstm(attended / 2 + attention[0], language)
            outputs.append(language[0] + attention[0] + attended / 2)
        logits = self.to_words(self.drop(torch.stack(outputs, 1)))
        return logits.log_softmax(-1), (*attention, *language)

    def attend(self, hidden: Tensor, context: Context) -> Tensor:
        """Additive attention over the regions: (B, H) -> (B, H)."""
        scores = self.to_score((context["keys"] + self.to_query(hidden)[:, None]).tanh())[..., 0]
        weights = scores.masked_fill(~context["present"], MASKED).softmax(-1)
        return torch.einsum("br,brh->bh", weights, context["regions"])
