"""From scenes to captions."""

from collections.abc import Iterator
from itertools import chain

import torch
from torch import Tensor

from snoc.decoding.actions import NOTHING, Actions
from snoc.decoding.beam import TENTATIVE, beam_search
from snoc.decoding.constraints import constraint_groups, required_objects
from snoc.decoding.params import DecodeParams
from snoc.decoding.results import Caption
from snoc.decoding.rules import (
    NeverSpelled,
    NoEarlyEnd,
    NoRepeats,
    OneOfAKind,
    OnlyWhereLikely,
    Rule,
    WholeProxies,
    WholeSwitch,
)
from snoc.decoding.spelling import spell
from snoc.decoding.step import CaptionStep
from snoc.language.vocabulary import Vocabulary
from snoc.memory.scenes import Scenes
from snoc.models.network import Network
from snoc.runtime.console import progress
from snoc.runtime.device import Batcher, half_precision, is_gpu


def decode(network: Network, scenes: Scenes, params: DecodeParams) -> list[Caption]:
    def captions_of(rows: range) -> list[Caption]:
        with half_precision(network.device, params.half_precision and is_gpu(network.device)):
            return list(_decode_batch(network, scenes.take(rows), params))

    batches = Batcher(network.cell.photos_at_once, "Lower decode.beam").map(
        captions_of, len(scenes)
    )
    return list(progress(chain.from_iterable(batches), "caption", "photo", len(scenes)))


@torch.no_grad()
def _decode_batch(network: Network, scenes: Scenes, params: DecodeParams) -> Iterator[Caption]:
    scene, vocabulary = network.batch(scenes), network.vocabulary
    actions = Actions.of(network, scene)
    required = required_objects(scenes.regions, vocabulary, params)
    groups = constraint_groups(actions.objects, scene.labels.new_tensor(required))
    bonus = params.novel_bonus * actions.retrieve([*vocabulary.novel, *vocabulary.offered])
    step = CaptionStep(network.cell, scene, bonus)
    rule = _rule(actions, groups, vocabulary, params)
    groups = groups.masked_fill(actions.opens_a_phrase & (groups == 0), TENTATIVE)
    found = beam_search(
        step, step.initial, groups, params.beam, params.max_length, params.length_penalty, rule
    )
    log_probs = found.log_probs.tolist()  # at once, since each copy from a GPU waits for it
    for row, taken in enumerate(found.tokens.tolist()):
        yield spell(taken, log_probs[row], network, scenes, row)


def _rule(actions: Actions, groups: Tensor, vocabulary: Vocabulary, params: DecodeParams) -> Rule:
    # A taught object whose kind is known fits wherever that noun does, and is always named.
    of_known_kind = actions.retrieve([label for label, kind in vocabulary.kinds.items() if kind])
    # A cell keeps to itself a proxy of one token that is the object's own noun.
    reserved = of_known_kind[:, actions.retrieves] | ((actions.spelling != NOTHING).sum(-1) > 1)
    least = params.min_probability * ~of_known_kind
    rules: list[Rule] = [NoRepeats(actions)] if params.no_repeats else []
    rules += [
        NeverSpelled(actions.spelling.masked_fill(~reserved[..., None], NOTHING)),
        OneOfAKind(actions.retrieve([*vocabulary.proper]) & actions.several),
        NoEarlyEnd(actions),
        WholeSwitch(actions),
        OnlyWhereLikely(least * (groups > 0)),
    ]
    return WholeProxies(actions, rules, least[:, actions.retrieves])
