"""From scenes to captions, with each object's true name in the place of its proxy."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import exp

import torch

from snoc.decoding.beam import Step, beam_search
from snoc.decoding.constraints import constraint_groups, only_where_likely, required_objects
from snoc.decoding.params import DecodeParams
from snoc.decoding.results import Caption, Word
from snoc.decoding.step import CaptionStep
from snoc.language.inflection import mend_articles
from snoc.language.lexicon import normalise
from snoc.language.vocabulary import END, NO_WORD, PAD, Vocabulary
from snoc.language.words import sentence
from snoc.memory.scenes import Scenes
from snoc.models.network import Network
from snoc.runtime.console import progress
from snoc.runtime.device import Batcher, half_precision, is_gpu

BATCH = 128


def decode(network: Network, scenes: Scenes, params: DecodeParams) -> list[Caption]:
    def captions_of(rows: range) -> list[Caption]:
        with half_precision(network.device, params.half_precision and is_gpu(network.device)):
            return list(_decode_batch(network, scenes.take(rows), params))

    batches = Batcher(BATCH, "Lower decode.beam").map(captions_of, len(scenes))
    return list(progress(chain.from_iterable(batches), "caption", "photo", len(scenes)))


@torch.no_grad()
def _decode_batch(network: Network, scenes: Scenes, params: DecodeParams) -> Iterator[Caption]:
    free = CaptionStep(network, network.batch(scenes), params)
    step: Step = free
    groups = None
    if params.constrain:
        required = required_objects(scenes.regions, network.vocabulary.novel, params)
        groups = constraint_groups(free.objects, torch.from_numpy(required).to(network.device))
        step = only_where_likely(free, groups, params.min_probability)
    found = beam_search(
        step, free.initial, params.beam, params.max_length, params.length_penalty, groups
    )
    scores = found.scores.tolist()  # at once, since each copy from a GPU waits for it
    for row, actions in enumerate(found.tokens.tolist()):
        yield spell(actions, scores[row], network, scenes, row)


def spell(
    actions: Sequence[int],
    scores: Sequence[float],
    network: Network,
    scenes: Scenes,
    row: int,
) -> Caption:
    """A name comes back by its slot and never by its string: beside a bus whose proxy is "truck"
    there may be a real truck."""
    vocabulary, has_proxies = network.vocabulary, network.cell.params.proxy == "word"
    words: list[Word] = []
    for action, score in zip(actions, scores, strict=True):
        if action in (END, PAD):
            break
        if action < len(vocabulary):
            words.append(Word(_as_given(vocabulary.tokens[action], vocabulary), exp(score)))
            continue
        slot, plural = divmod(action - len(vocabulary), 2)
        label, proxy = scenes.memory.labels[row, slot], scenes.memory.proxies[row, slot]
        noun = vocabulary.spoken[label]
        one = not plural or (bool(words) and words[-1].text in ("a", "an"))
        box = tuple(scenes.regions.boxes[row, scenes.memory.places[row, slot]].tolist())
        by_proxy = has_proxies and vocabulary.object_words[label] == NO_WORD
        stand_in = vocabulary.spoken[proxy].singular if by_proxy else None
        words.append(Word(noun.singular if one else noun.plural, exp(score), slot, box, stand_in))
    texts = mend_articles([word.text for word in words])
    mended = (replace(word, text=text) for word, text in zip(words, texts, strict=True))
    return Caption(sentence(texts), tuple(mended))


def _as_given(token: str, vocabulary: Vocabulary) -> str:
    """Tokens are in lower case, but an object's name keeps its capitals and hyphens."""
    mention = vocabulary.lexicon.mention(token)
    forms = vocabulary.spoken[mention.label] if mention else ()
    return next((form for form in forms if normalise(form) == token), token)
