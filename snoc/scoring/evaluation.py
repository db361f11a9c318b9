"""A run's scores: all of them, and the few that fit in `dvc metrics diff`."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from snoc.language.vocabulary import Vocabulary
from snoc.scoring.cautions import cautions
from snoc.scoring.params import ScoreParams
from snoc.scoring.scorer import Scorer

log = logging.getLogger(__name__)

References = Mapping[str, Sequence[str]]
Results = Mapping[str, Mapping[str, str]]  # by model, then by photo

# Where each figure of metrics.json is among a model's scores.
HEADLINE = {
    "f1": "test.f1",
    "novel.cider": "test.novel.cider",
    "novel.meteor": "test.novel.meteor",
    "seen.cider": "test.seen.cider",
    "seen.meteor": "test.seen.meteor",
    "val.f1": "val.f1",
    "val.cider": "val.cider",
}


def evaluate(
    splits: Mapping[str, tuple[References, Results]],
    vocabulary: Vocabulary,
    held_out: Sequence[int],
    params: ScoreParams,
    pretrained: bool = False,
) -> dict[str, dict[str, Any]]:
    """By model, then by split. Val gets F1 and CIDEr alone, and a photo needs a reference.

    Each model after the first has its paired test against the first, under "against".
    """
    names = vocabulary.lexicon.names
    novel = [names[label] for label in held_out]
    others = {*vocabulary.novel, *vocabulary.offered}
    seen = [name for label, name in enumerate(names) if label not in others]
    to_tune_by = params.model_copy(update={"metrics": ("f1", "cider")})
    scores: dict[str, dict[str, Any]] = {}
    for split, (references, results) in splits.items():
        own = params if split == "test" else to_tune_by
        scorer = Scorer(own, novel, seen, vocabulary.lexicon, pretrained=pretrained)
        systems = [{id: r[id] for id in r if references[id]} for r in results.values()]
        first, *later = scorer.score(references, *systems)
        summaries = [first.summary(), *(s.summary() | {"against": s.against(first)} for s in later)]
        for model, summary in zip(results, summaries, strict=True):
            scores.setdefault(model, {})[split] = summary
        if split == "test":
            for caution in cautions(summaries[0]):
                log.warning(caution)
    return scores


def headline(scores: Mapping[str, Any]) -> dict[str, Any]:
    """Of one model. A figure that is undefined, such as F1 without novel objects, is left out."""
    figures: dict[str, Any] = {}
    for name, place in HEADLINE.items():
        value: Any = scores
        for key in place.split("."):
            value = (value or {}).get(key)
        if value is not None:
            group, _, last = name.rpartition(".")
            (figures.setdefault(group, {}) if group else figures)[last] = round(value, 2)
    return figures
