"""The Switchable LSTM (Wu, Jiang and Yang 2022, section 3.3)."""

import torch
from torch import Tensor, nn

from snoc.language.tokenizer import PAD
from snoc.models.batch import SceneBatch, SentenceBatch
from snoc.models.cell import Context, Sizes, State, normalised
from snoc.models.lrcn import LRCN
from snoc.models.params import ModelParams
from snoc.models.switch import Switch, retrievals

PLACEHOLDER = PAD  # DNOC's one token for every object. Nothing else reads this embedding.


class SwitchableLSTM(LRCN):
    """An LRCN that can also retrieve a noun from the object memory.

    Its state is the LRCN's, and then which slots have been retrieved: (B, M).
    """

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        self.switch = Switch(params, sizes.region)
        self.plural_input = nn.Parameter(torch.zeros(params.width))

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        context, state = super().begin(scene)
        words = scene.words if self.params.proxy == "word" else scene.words * 0 + PLACEHOLDER
        features = self.drop_features(self.standard_region(scene.keys))
        slots, memory = self.switch.begin(scene, features, normalised(self.embed(words)))
        inputs = torch.stack([slots.inputs, slots.inputs + self.plural_input], 2).flatten(1, 2)
        context |= memory | {"summary": context["summary"] + slots.summary, "inputs": inputs}
        return context, (*state, torch.zeros_like(scene.filled))

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        retrieved, used = retrievals(actions, self.sizes.vocabulary, state[-1])
        is_word = actions < self.sizes.vocabulary
        words = normalised(self.embed(actions * is_word))
        inputs = torch.where(is_word[..., None], words, retrieved.float() @ context["inputs"])

        hidden, recurrent = self.recur(inputs, context, state[:-1])
        logits = [self.generate(hidden, context), self.switch(hidden, context, used)]
        return torch.cat(logits, -1).log_softmax(-1), (*recurrent, used[:, -1])

    def actions(self, sentences: SentenceBatch, scene: SceneBatch) -> Tensor:
        """Every word for an object in memory is retrieved, seen or not (section 3.5)."""
        holds = (sentences.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        retrieving = self.sizes.vocabulary + 2 * holds.int().argmax(-1) + sentences.plural
        return torch.where(holds.any(-1), retrieving, sentences.words)

    def retrievable(self, scene: SceneBatch) -> Tensor:
        return scene.labels.repeat_interleave(2, dim=1)
