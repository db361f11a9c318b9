"""The Switchable LSTM (Wu, Jiang and Yang 2022, section 3.3)."""

import torch
from torch import Tensor, nn

from snoc.language.vocabulary import PAD
from snoc.models.batch import TRAITS, SceneBatch, SentenceBatch
from snoc.models.cell import MASKED, Context, Sizes, State
from snoc.models.lrcn import LRCN
from snoc.models.params import ModelParams


class SwitchableLSTM(LRCN):
    """An LRCN that can also retrieve a noun from the object memory."""

    def __init__(self, params: ModelParams, sizes: Sizes) -> None:
        super().__init__(params, sizes)
        H = params.width
        self.to_switch = nn.Linear(H, 1)
        self.to_number = nn.Linear(H, 1)
        self.count_to_number = nn.Linear(TRAITS, 1, bias=False)
        self.several = nn.Parameter(torch.zeros(H))
        self.from_key = nn.Linear(sizes.region, H)
        self.from_traits = nn.Sequential(nn.Linear(TRAITS, H), nn.ReLU(), nn.Linear(H, H))
        self.to_summary = nn.Linear(H, H, bias=False)
        self.to_query = nn.Linear(
            H, sizes.region if params.addressing == "feature" else H, bias=False
        )
        self.to_attend = nn.Linear(H, H, bias=False)
        self.from_region = nn.Linear(sizes.region, H)
        self.used = nn.Parameter(torch.tensor(1.0))

    def begin(self, scene: SceneBatch) -> tuple[Context, State]:
        x = self.params.x
        if self.training and x.get("blind"):
            blind = torch.rand_like(scene.feature[:, :1]) < x["blind"]
            scene = scene._replace(
                feature=torch.where(blind, self.standard_feature.mean, scene.feature)
            )
        context, state = super().begin(scene)
        spoken = self.embed(scene.words)
        keys = self.standard_region(scene.keys)
        if self.params.addressing != "feature":
            seen = self.from_key(self.drop(keys)) * x.get("kf", 0.5)
            if self.training and x.get("kblind"):
                seen = seen * (torch.rand_like(seen[..., :1]) >= x["kblind"])
            traits = scene.traits - scene.traits.new_tensor([0.9, 0.4, 0.9])
            keys = seen + spoken + self.from_traits(traits * scene.traits.new_tensor([8, 4, 3]))
            if self.params.context:
                w = scene.filled[..., None]
                pooled = (keys * w).sum(1) / w.sum(1).clamp(min=1).sqrt()
                context["summary"] = context["summary"] + self.to_summary(pooled)
            spoken = spoken + seen * x.get("feed", 1)
        same = (scene.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        context |= {
            "keys": same.float() @ keys,
            "open": scene.filled & ~same.tril(-1).any(-1),
            "spoken": torch.stack([spoken, spoken + self.several], 2).flatten(1, 2),
            "number": self.count_to_number(scene.traits)[..., 0] * 4,
        }
        if x.get("att"):
            context["regions"] = self.from_region(self.drop(self.standard_region(scene.regions)))
            context["present"] = scene.scores > 0
        return context, (*state, torch.zeros_like(scene.labels))

    def forward(self, actions: Tensor, context: Context, state: State) -> tuple[Tensor, State]:
        x = self.params.x
        V = self.sizes.vocabulary
        *recurrent, used = state
        choices = torch.arange(context["spoken"].shape[1], device=actions.device)
        retrieved = actions[..., None] - V == choices  # (B, T, 2M)
        inputs = self.embed(actions.where(actions < V, PAD)) * (actions < V)[..., None]
        inputs = inputs + retrieved.float() @ context["spoken"]
        used = used[:, None] + retrieved.unflatten(-1, (-1, 2)).sum(-1).cumsum(1)
        hidden, recurrent = self.recur(inputs, context, tuple(recurrent))
        if x.get("att"):
            a = self.to_attend(hidden) @ context["regions"].mT / hidden.shape[-1] ** 0.5
            a = a.masked_fill(~context["present"][:, None], MASKED).softmax(-1)
            hidden = hidden + x["att"] * (a @ context["regions"])

        query = self.to_query(hidden)
        scores = query @ context["keys"].mT / query.shape[-1] ** 0.5
        switch = self.to_switch(hidden)
        if self.params.addressing == "described":
            scores = scores - 3 * self.used * (used > 0)
        scores = scores.masked_fill(~context["open"][:, None], MASKED)
        if self.params.addressing == "described" and x.get("joint", 1):
            switch = switch + scores.logsumexp(-1, keepdim=True)
        switch = switch.masked_fill(~context["open"].any(-1)[:, None, None], MASKED)
        several = self.to_number(hidden) + context["number"][:, None]
        number = nn.functional.logsigmoid(torch.stack([-several, several], -1))
        retrieve = ((switch + scores.log_softmax(-1))[..., None] + number).flatten(2)
        logits = torch.cat([self.to_words(hidden), retrieve], -1)
        return logits.log_softmax(-1), (*recurrent, used[:, -1])

    def actions(self, sentences: SentenceBatch, scene: SceneBatch) -> Tensor:
        """Every word for an object in memory is retrieved, seen or not (section 3.5)."""
        holds = (sentences.labels[:, :, None] == scene.labels[:, None]) & scene.filled[:, None]
        retrievals = self.sizes.vocabulary + 2 * holds.int().argmax(-1) + sentences.plural
        return torch.where(holds.any(-1), retrievals, sentences.words)

    def retrievable(self, scene: SceneBatch) -> Tensor:
        return scene.labels.repeat_interleave(2, dim=1)
