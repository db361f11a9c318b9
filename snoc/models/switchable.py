"""The Switchable LSTM (Wu, Jiang and Yang 2022, section 3.3)."""

import torch
from torch import Tensor, nn

from snoc.language.vocabulary import PAD
from snoc.models.addressing import make_addressing
from snoc.models.batch import TRAITS, SceneBatch, SentenceBatch
from snoc.models.cell import MASKED, Context, Sizes, State, normalised
from snoc.models.lrcn import LRCN
from snoc.models.params import ModelParams

PLACEHOLDER = PAD  # DNOC's one token for every object. Nothing else reads this embedding.


class SwitchableLSTM(LRCN):
    """An LRCN that can also retrieve a noun from the object memory.

    Its state is the LRCN's, and then which slots have been retrieved: (B, M).
    """

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        self.addressing = make_addressing(params, sizes.region)
        self.to_switch = nn.Linear(params.width, 1)
        self.to_plural = nn.Linear(params.width, 1)
        self.traits_to_plural = nn.Linear(TRAITS, 1, bias=False)
        self.plural_input = nn.Parameter(torch.zeros(params.width))

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        context, state = super().begin(scene)
        words = scene.words if self.params.proxy == "word" else scene.words * 0 + PLACEHOLDER
        features = self.drop_features(self.standard_region(scene.keys))
        slots = self.addressing.write(
            features, normalised(self.embed(words)), scene.traits, scene.filled
        )
        # Eq. 8 sums the scores of slots with one value. The first of them speaks for them all.
        same_value = (scene.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        context |= {
            "summary": context["summary"] + slots.summary,
            "keys": same_value.float() @ slots.keys,
            "closed": (~scene.filled | same_value.tril(-1).any(-1))[:, None],
            "inputs": torch.stack([slots.inputs, slots.inputs + self.plural_input], 2).flatten(
                1, 2
            ),
            "plural": self.traits_to_plural(scene.traits).mT,
        }
        return context, (*state, torch.zeros_like(scene.filled))

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        retrievals = torch.arange(context["inputs"].shape[1], device=actions.device)
        retrieved = actions[..., None] == self.sizes.vocabulary + retrievals  # (B, T, 2M)
        is_word = actions < self.sizes.vocabulary
        words = normalised(self.embed(actions * is_word))
        inputs = torch.where(is_word[..., None], words, retrieved.float() @ context["inputs"])
        used = state[-1][:, None] | (retrieved.unflatten(-1, (-1, 2)).sum(-1).cumsum(1) > 0)

        hidden, recurrent = self.recur(inputs, context, state[:-1])
        logits = [self.generate(hidden, context), self.retrieve(hidden, context, used)]
        return torch.cat(logits, -1).log_softmax(-1), (*recurrent, used[:, -1])

    def retrieve(self, hidden: Tensor, context: Context, used: Tensor) -> Tensor:
        """The switch's logit (Eq. 9), shared out by slot and by number: (B, T, H) -> (B, T, 2M).

        It joins the words' logits in one softmax, so Eq. 10 compares probabilities.
        """
        scores, evidence = self.addressing(hidden, context["keys"], context["closed"], used)
        switch = self.to_switch(hidden) + evidence
        by_slot: Tensor = (switch + scores.log_softmax(-1)).masked_fill(context["closed"], MASKED)
        plural = self.to_plural(hidden) + context["plural"]
        by_number = nn.functional.logsigmoid(torch.stack([-plural, plural], -1))
        return (by_slot[..., None] + by_number).flatten(2)

    def actions(self, sentences: SentenceBatch, scene: SceneBatch) -> Tensor:
        """Every word for an object in memory is retrieved, seen or not (section 3.5)."""
        holds = (sentences.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        retrievals = self.sizes.vocabulary + 2 * holds.int().argmax(-1) + sentences.plural
        return torch.where(holds.any(-1), retrievals, sentences.words)

    def retrievable(self, scene: SceneBatch) -> Tensor:
        return scene.labels.repeat_interleave(2, dim=1)
