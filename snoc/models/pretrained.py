"""A frozen vision-language model with a LoRA adapter (Hu et al. 2022), behind the switch.

Its prompt shows the photo's visual tokens and lists the memory's proxy words. Where it would write
a proxy's first token, it retrieves that slot instead, and the switch corrects how readily.
"""

from typing import Any, Literal, NamedTuple, Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from snoc.language.tokenizer import END, PAD, SPECIAL, START, SubwordTokenizer, Tokenizer
from snoc.language.vocabulary import Vocabulary
from snoc.models.batch import SceneBatch, SentenceBatch
from snoc.models.cell import MASKED, Cell, Context, Sizes, Standardise, normalised
from snoc.models.packing import Packed
from snoc.models.params import ModelParams
from snoc.models.switch import Switch, retrievals

# SmolVLM's chat, around the photo's tokens and around the proxies.
OPENING = "<|im_start|>User:<fake_token_around_image><global-img>"
REQUEST = "<fake_token_around_image>Caption, with"
ANSWER = "<end_of_utterance>\nAssistant"
AFTER_A_PROXY, FIRST, LAST = ",", ":", "<end_of_utterance>"  # one token each


class Backbone(Protocol):
    """A model on the hub."""

    @property
    def tokenizer(self) -> Any: ...

    def load_vision_language(self, without: Literal["vision"]) -> Any: ...


class Reading(NamedTuple):
    packed: Packed
    used: Tensor  # (B, M): the slots that have been retrieved


class Pretrained(Cell):
    shares_photos = True
    photos_at_once = 8  # The cost of attention grows with the square of a packed batch.

    inputs: Tensor
    outputs: Tensor
    unwritable: Tensor

    def __init__(self, params: ModelParams, sizes: Sizes, backbone: Backbone) -> None:
        from peft import LoraConfig, inject_adapter_in_model

        self._subwords = SubwordTokenizer(backbone.tokenizer)
        super().__init__(params, sizes._replace(vocabulary=len(self._subwords.pieces)))
        whole = backbone.load_vision_language(without="vision").requires_grad_(False)
        self._take_tables(whole.get_input_embeddings().weight, whole.lm_head.weight)
        language, width = whole.model.text_model, self.inputs.shape[1]
        language.embed_tokens = None
        # The upper half alone, so that gradients go only half of the way back.
        upper = "|".join(map(str, range(len(language.layers) // 2, len(language.layers))))
        adapter = LoraConfig(
            r=params.rank, lora_alpha=2 * params.rank, target_modules=rf"layers\.({upper})\..*_proj"
        )
        self.language = inject_adapter_in_model(adapter, language)

        self.standard_region = Standardise(sizes.region)
        self.narrow_word = nn.Linear(width, params.width)
        self.narrow_hidden = nn.Linear(width, params.width)
        self.switch = Switch(params, sizes.region)
        for weights in self.narrow_hidden.parameters():
            nn.init.zeros_(weights)  # It starts as the model that it was.

    def _take_tables(self, inputs: Tensor, outputs: Tensor) -> None:
        """The model's embeddings, in the order of the tokenizer, which starts with its own four."""
        rows = torch.arange(self.sizes.vocabulary) - len(SPECIAL)
        rows[: len(SPECIAL)] = rows[self._subwords.literal(LAST)]
        rows[START] = rows[self._subwords.literal(FIRST)]
        unwritable = torch.tensor([not piece for piece in self._subwords.pieces])
        unwritable[END] = False
        self.register_buffer("inputs", inputs[rows], persistent=False)
        self.register_buffer("outputs", outputs[rows], persistent=False)
        self.register_buffer("unwritable", unwritable, persistent=False)

    def tokenizer(self, vocabulary: Vocabulary) -> Tokenizer:
        return self._subwords

    def initialise(self, sample: SceneBatch) -> None:
        self.standard_region.fit(sample.regions[sample.scores > 0])

    def begin(self, scene: SceneBatch) -> tuple[Context, Reading]:
        _, packed = Packed.empty(scene.filled).read(self.language, *self._prompt(scene))
        spellings = scene.spellings.flatten(1, 2)  # (B, 2M, L)
        first, is_one_token = spellings[..., 0], (spellings != PAD).sum(-1) == 1
        words = normalised(self.narrow_word(self.inputs[first[:, ::2]]))
        _, context = self.switch.begin(scene, self.standard_region(scene.keys), words)
        context |= {"first": first, "retrieved_only": first.masked_fill(~is_one_token, PAD)}
        return context, Reading(packed, torch.zeros_like(scene.filled))

    def forward(self, actions: Tensor, context: Context, state: Reading) -> tuple[Tensor, Reading]:
        words, first = self.sizes.vocabulary, context["first"]
        retrieved, used = retrievals(actions, words, state.used)
        tokens = torch.where(actions < words, actions, (retrieved * first[:, None]).sum(-1))
        hidden, packed = state.packed.read(self.language, self.inputs[tokens], actions != PAD)

        logits = (hidden @ self.outputs.T).float()
        retrieve = logits.gather(2, first[:, None].expand(-1, actions.shape[1], -1))
        retrieve = retrieve + self.switch(self.narrow_hidden(normalised(hidden)), context, used)
        closed = self.unwritable.repeat(len(first), 1).scatter(1, context["retrieved_only"], True)
        logits = torch.cat([logits.masked_fill(closed[:, None], MASKED), retrieve], -1)
        return logits.log_softmax(-1), Reading(packed, used[:, -1])

    def reorder(self, state: Reading, rows: Tensor) -> Reading:
        return Reading(state.packed.take(rows), state.used[rows])

    def actions(self, sentences: SentenceBatch, scene: SceneBatch) -> Tensor:
        """Wherever a sentence spells a slot's proxy, the first of its tokens is a retrieval."""
        spellings = scene.spellings.flatten(1, 2)[:, None]  # (B, 1, 2M, L)
        length = spellings.shape[-1]
        ahead = pad(sentences.words, (0, length - 1), value=PAD).unfold(1, length, 1)[:, :, None]
        spelled = ((ahead == spellings) | (spellings == PAD)).all(-1)
        # The longest wins: "tennis racket" over "tennis", and a plural that adds a token.
        longest, retrieval = (spelled * (spellings != PAD).sum(-1)).max(-1)
        return torch.where(longest > 0, self.sizes.vocabulary + retrieval, sentences.words)

    def retrievable(self, scene: SceneBatch) -> Tensor:
        return scene.labels.repeat_interleave(2, dim=1)

    def _prompt(self, scene: SceneBatch) -> tuple[Tensor, Tensor]:
        """Its embeddings (B, T, H), and which of them are no padding (B, T)."""
        photos, width = len(scene.feature), self.inputs.shape[1]

        def text(literal: str) -> tuple[Tensor, Tensor]:
            tokens = scene.labels.new_tensor(self._subwords.literal(literal)).expand(photos, -1)
            return self.inputs[tokens], tokens != PAD

        photo = scene.feature.view(photos, -1, width)
        [comma] = self._subwords.literal(AFTER_A_PROXY)
        proxies = torch.cat(
            [scene.spellings[:, :, 0], comma * scene.filled[..., None]], -1
        ).flatten(1)
        parts = [
            text(OPENING),
            (photo, scene.filled.new_ones(photo.shape[:2])),
            text(REQUEST),
            (self.inputs[proxies], proxies != PAD),
            text(ANSWER),
        ]
        embeddings, present = zip(*parts, strict=True)
        return torch.cat(embeddings, 1), torch.cat(present, 1)
