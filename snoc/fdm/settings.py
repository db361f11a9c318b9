"""What makes sense to say around a novel object, learnt without a sentence about it.

A donor has no caption, but the training photos that look most like it have. Those of bus donors
show streets, so "tracks", which a train's captions are full of, is odd for a bus.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache

import numpy as np

from snoc.datasets.dataset import Dataset
from snoc.fdm.graphs.cutting import Place, places_in, refitted
from snoc.fdm.graphs.edit import nodes_naming
from snoc.fdm.graphs.graph import SceneGraph
from snoc.fdm.graphs.tagging import is_function_word, look_up, singular
from snoc.fdm.graphs.wordlists import PREPOSITIONS
from snoc.language.lexicon import Lexicon
from snoc.scene.detections import Floats, Ints
from snoc.scene.vectors import unit

ODD = 4.0  # a word that is this many times commoner around the old object is that object's own
PLACES = 3


@dataclass(frozen=True, eq=False)
class Setting:
    odd: Mapping[int, Set[str]]  # for each look-alike, the lemmas that do not carry over
    places: Sequence[Place]  # the commonest first

    @classmethod
    def around(
        cls,
        donors: Ints,
        look_alikes: Collection[int],
        dataset: Dataset,
        graphs: Sequence[SceneGraph],
        features: Floats,
        neighbours: int,
    ) -> "Setting":
        """From the captions of each donor photo's `neighbours`, by their `features` (P, G).

        Photos of a look-alike are left out, or a bus's nearest photos would all be of trains.
        """
        lexicon, sentences = dataset.vocabulary.lexicon, dataset.sentences
        about = {
            label: [s for s in sentences if _names(s.tokens, label, lexicon)]
            for label in look_alikes
        }
        rows = np.setdiff1d(
            [s.row for s in sentences], [s.row for own in about.values() for s in own]
        )
        if not neighbours or not len(rows):
            return ANYWHERE
        likeness = unit(features[donors]) @ unit(features[rows]).T
        votes = Counter(rows[np.argsort(-likeness, kind="stable")[:, :neighbours]].ravel().tolist())
        near = [index for index, s in enumerate(sentences) for _ in range(votes[s.row])]

        usual = _shares([sentences[index].tokens for index in near], lexicon)
        odd = {
            label: frozenset(
                word
                for word, share in _shares([s.tokens for s in own], lexicon).items()
                if share > ODD * usual.get(word, 0)
            )
            for label, own in about.items()
        }
        places = Counter(place for index in near for place in places_in(graphs[index]))
        return cls(odd, [place for place, _ in places.most_common(PLACES)])

    def fit(self, graph: SceneGraph, old: int, new: int, lexicon: Lexicon) -> SceneGraph:
        """A graph in which `new` has taken the place of `old`, without what is odd for it.

        It no longer names `new` if it goes wrong before that: "a batter swinging a racket".
        """

        def is_odd(phrase: str) -> bool:
            return not _lemmas(lexicon.tokenise(phrase), lexicon).isdisjoint(self.odd.get(old, ()))

        return refitted(graph, is_odd, self.places, nodes_naming(graph, lexicon, new))


ANYWHERE = Setting({}, ())


def _names(tokens: Iterable[str], label: int, lexicon: Lexicon) -> bool:
    return any(mention and mention.label == label for mention in map(lexicon.mention, tokens))


def _shares(sentences: Sequence[Sequence[str]], lexicon: Lexicon) -> dict[str, float]:
    counts = Counter(lemma for tokens in sentences for lemma in _lemmas(tokens, lexicon))
    return {lemma: count / len(sentences) for lemma, count in counts.items()}


def _lemmas(tokens: Iterable[str], lexicon: Lexicon) -> set[str]:
    """An object's name is never odd: its box stays in the photo."""
    return {
        _lemma(token)
        for token in tokens
        if not (lexicon.mention(token) or is_function_word(token) or token in PREPOSITIONS)
    }


@cache
def _lemma(word: str) -> str:
    return look_up(word).verb or singular(word)
