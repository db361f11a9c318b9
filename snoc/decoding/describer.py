"""Captions that are checked: several drafts of a photo, and the best beginning among them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from math import prod

import numpy as np
import torch

from snoc.datasets.photos import Picture
from snoc.decoding.brief import Brief
from snoc.decoding.check import Checked, Hint
from snoc.decoding.drafts import Draft, capitalised, spelled, write
from snoc.decoding.params import CheckParams, DecodeParams
from snoc.decoding.results import Caption, Word
from snoc.extraction.cached import CachedEncoder, Job
from snoc.language.names import Name
from snoc.language.words import sentence, words
from snoc.memory.scenes import Scenes
from snoc.models.network import Network
from snoc.models.pretrained import Pretrained
from snoc.objects.by_noun import LEAST_CHANCE
from snoc.objects.nouns import NounIndex, image_text
from snoc.objects.nouns.topics import SHOT_CHANCE, Topics
from snoc.runtime.device import Batcher, half_precision, is_gpu
from snoc.scene.detections import EMPTY
from snoc.scene.mentions import Role

LIKELY = 0.5  # the chance of being true from which a further sentence is kept
SURE_HINT = 0.8  # the chance from which a noun is a keyword, whatever the caption says
FLAT, THUMBNAIL = 12, 256  # No colour of a blank picture varies by more, at about this size.

Candidates = list[list[Checked]]  # for each sentence of a caption


class Describer:
    def __init__(
        self, network: Network, nouns: NounIndex | None, decode: DecodeParams, check: CheckParams
    ) -> None:
        self._network, self._nouns, self._decode, self._check = network, nouns, decode, check
        self._topics, self._image_text = Topics(), CachedEncoder(image_text())
        self._batcher = Batcher(network.cell.photos_at_once, "Use a GPU with more memory")

    def captions(self, photos: Sequence[Picture], scenes: Scenes, detail: bool) -> list[Caption]:
        def captions_of(rows: range) -> list[Caption]:
            briefs = [self.brief(photos[row], scenes.take([row])) for row in rows]
            found = zip(rows, briefs, self.candidates(briefs, detail), strict=True)
            return [_blank(photos[row]) or self.chosen(brief, own) for row, brief, own in found]

        self._image_text.fill(map(Job, photos))
        return [*chain.from_iterable(self._batcher.map(captions_of, len(photos)))]

    def brief(self, photo: Picture, scene: Scenes) -> Brief:
        embedding, hint = self._image_text.feature(photo).astype(np.float32), None
        if self._nouns:
            [[label]], [[chance]] = self._nouns.nearest(embedding[None], 1)
            hint = Hint(self._nouns.names[label], float(chance)) if chance >= LEAST_CHANCE else None
        names = {label: _with_a_kind(name) for label, name in scene.names[0].items()}
        scene = replace(scene, names=[names])
        [terms], memory = self._network.slots(scene), scene.memory
        is_asked = scene.regions.roles[0, memory.places[0]] == Role.MUST
        slots = np.flatnonzero(is_asked & (memory.labels[0] != EMPTY)).tolist()
        required = {
            slot: self._network.proxy(terms[slot], memory.proxies[0, slot]).singular
            for slot in slots
        }
        return Brief(self._network, scene, embedding, self._topics.view(embedding), hint, required)

    @torch.no_grad()
    def candidates(self, briefs: Sequence[Brief], detail: bool) -> list[Candidates]:
        """Of each photo. All its drafts share one reading of it."""
        network, longest, device = self._network, self._decode.max_length, self._network.device
        features = np.concatenate([brief.scene.global_features() for brief in briefs])
        assert isinstance(network.cell, Pretrained)
        with half_precision(device, self._decode.half_precision and is_gpu(device)):
            seen = network.cell.see(torch.as_tensor(features, device=device))
            drafts = write(network, seen, [brief.prompts for brief in briefs], longest)
            firsts = [*map(Brief.openings, briefs, drafts)]
            if not detail:
                return [[first] for first in firsts]
            best = [each.draft for each in map(self._best, briefs, firsts)]
            more = write(network, seen, [*map(Brief.prompts_after, briefs, best)], longest)
        further = map(Brief.details, briefs, drafts, more)
        return [[first, *rest] for first, rest in zip(firsts, further, strict=True)]

    def chosen(self, brief: Brief, candidates: Candidates) -> Caption:
        best = self._best(brief, candidates[0])
        kept = [(best.draft, best.chance(self._check.true)), *self._details(candidates[1:])]
        said = [(spelled(draft, self._network, brief.scene), chance) for draft, chance in kept]
        if candidates[1:] and (shot := brief.view.shot):
            said.append((_fixed(shot, SHOT_CHANCE), SHOT_CHANCE))
        # A name stays as it was typed, even at the start: "sks", "iPhone".
        typed = {name.text for name in brief.scene.names[0].values() if not name.is_ordinary}
        caption = _of([word for each, _ in said for word in _punctuated(each, typed)])

        keywords = brief.view.keywords(best.draft.text)
        if brief.hint and (best.evidence.hinted or brief.hint.chance >= SURE_HINT):
            keywords = [brief.hint.noun, *keywords]
        confidence = round(prod(chance for _, chance in said), 3)
        return replace(caption, keywords=tuple(keywords), confidence=confidence)

    def _best(self, brief: Brief, candidates: Sequence[Checked]) -> Checked:
        def worth(each: Checked) -> float:
            is_bare = brief.only_names(each.draft)
            return each.chance(self._check.true) if is_bare else each.worth(self._check)

        return max(candidates, key=worth)

    def _details(self, candidates: Candidates) -> list[tuple[Draft, float]]:
        """Of each further sentence the longest likely beginning, or else the likeliest of all."""
        rated = [[(c.draft, c.chance(self._check.detail)) for c in own] for own in candidates]
        likely = [[each for each in own if each[1] >= LIKELY] for own in rated]
        kept = [max(own, key=lambda each: each[1] * len(each[0].words)) for own in likely if own]
        return kept or sorted(chain.from_iterable(rated), key=lambda each: -each[1])[:1]


def _with_a_kind(name: Name) -> Name:
    """The language model knows more nouns than the dictionary does, and may read any of them."""
    noun = sentence(words(name.text)) or "object"
    return name if name.kind or name.is_ordinary else name._replace(kind=noun)


def _of(said: Sequence[Word]) -> Caption:
    return Caption(sentence(word.text for word in said), tuple(said))


def _fixed(text: str, chance: float) -> Caption:
    return _of([Word(word, chance) for word in text.replace(",", " ,").split()])


def _punctuated(said: Caption, typed: set[str]) -> list[Word]:
    first, *rest = said.words
    text = first.text if first.text in typed else capitalised(first.text)
    return [replace(first, text=text), *rest, Word(".", 1.0)]


def _blank(photo: Picture) -> Caption | None:
    image = photo.open()
    pixels = np.asarray(image.reduce(max(max(image.size) // THUMBNAIL, 1))).reshape(-1, 3)
    if np.ptp(pixels, axis=0).max() > FLAT:
        return None
    shade = "black" if pixels.max() < 3 * FLAT else "white" if pixels.min() > 255 - 2 * FLAT else ""
    return replace(_fixed(f"A blank {shade} picture .", 1.0), keywords=("blank",), confidence=1.0)
