"""Score captions against references."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from snoc.datasets.captions.record import MAX_CAPTION_CHARACTERS
from snoc.language.lexicon import Lexicon
from snoc.language.naming import including, naming
from snoc.runtime.errors import SnocError, first_few
from snoc.scoring.f1 import ObjectTally, mentions
from snoc.scoring.metrics import measure
from snoc.scoring.params import ScoreParams
from snoc.scoring.results import Id
from snoc.scoring.scores import Scores

logger = logging.getLogger(__name__)


class Scorer:
    """F1 is over the `novel` objects, and apart from it over the `seen` ones.

    `classes` are all that the detector knows. They decide which phrase is the longest, and
    which objects a caption can be found to name twice. Scores of a `pretrained` decoder, which has
    read about the novel objects, are not zero-shot, and get a protocol of their own.
    """

    def __init__(
        self,
        params: ScoreParams,
        novel: Sequence[str] = (),
        seen: Sequence[str] = (),
        classes: Lexicon | None = None,
        *,
        pretrained: bool = False,
    ) -> None:
        self._protocol = params.protocol + "+pretrained" * pretrained
        self._params, self._novel, self._seen = params, list(novel), list(seen)
        self._lexicon = including([*novel, *seen], classes)
        self._naming = naming(params.protocol, [*novel, *seen], self._lexicon)

    def score(
        self,
        references: Mapping[Id, Sequence[str]],
        *results: Mapping[Id, str],
        domains: Mapping[Id, str] | None = None,
    ) -> list[Scores]:
        """Score systems that captioned the same photos. Java starts once for all of them."""
        ids = _scored_ids(references, results)
        sentences = [references[id] for id in ids]
        systems = [[system[id] for id in ids] for system in results]
        _refuse_long(ids, sentences, systems)
        objects, split = [*self._novel, *self._seen], len(self._novel)
        positive = mentions(self._naming, objects, sentences)
        names = [str(id) for id in ids]
        domain_of = [(domains or {}).get(id) for id in ids]
        masks = {
            domain: np.array([own == domain for own in domain_of])
            for domain in sorted(set(filter(None, domain_of)))
        }
        scores = []
        tallies = measure(self._params.metrics, sentences, systems)
        for captions, tally in zip(systems, tallies, strict=True):
            predicted = mentions(self._naming, objects, [[caption] for caption in captions])
            scores.append(
                Scores(
                    params=self._params,
                    protocol=self._protocol,
                    ids=names,
                    references=sentences,
                    tallies=tally,
                    novel=ObjectTally(self._novel, positive[:, :split], predicted[:, :split]),
                    seen=ObjectTally(self._seen, positive[:, split:], predicted[:, split:]),
                    repeats=np.array([self._repeats(caption) for caption in captions], bool),
                    domains=masks,
                    rows=np.argsort(np.array(names, str)),
                )
            )
        return scores

    def _repeats(self, caption: str) -> bool:
        labels = self._lexicon.named(caption)
        return len(set(labels)) < len(labels)


def _refuse_long(
    ids: Sequence[Id], references: Sequence[Sequence[str]], systems: Sequence[Sequence[str]]
) -> None:
    """METEOR's memory grows with the product of two captions' lengths."""
    for id, sentences, *results in zip(ids, references, *systems, strict=True):
        if (length := max(map(len, [*sentences, *results]))) > MAX_CAPTION_CHARACTERS:
            raise SnocError(
                f"A caption of the photo {id!r} has {length:,} characters, and the limit is "
                f"{MAX_CAPTION_CHARACTERS:,}. Shorten or remove it."
            )


def _scored_ids(
    references: Mapping[Id, Sequence[str]], results: Sequence[Mapping[Id, str]]
) -> list[Id]:
    """The photos that have a result, in the references' order as in pycocoevalcap."""
    first, *others = results
    for system in results:
        if unknown := [id for id in system if not references.get(id)]:
            raise SnocError(
                f"The results have image ids with no reference caption: {first_few(unknown)}.\n"
                "Give the references of the split that was captioned."
            )
    for system in others:
        if unpaired := sorted(map(str, first.keys() ^ system.keys())):
            raise SnocError(
                f"These image ids are in only one set of results: {first_few(unpaired)}.\n"
                "Systems are compared photo by photo, so caption the same photos with each."
            )
    if len(first) < (total := sum(map(bool, references.values()))):
        logger.warning(
            "The results cover %d of the %d photos with references, and are scored on those.",
            len(first),
            total,
        )
    return [id for id in references if id in first]
