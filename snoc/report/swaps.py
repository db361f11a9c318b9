"""Some of FDM's swaps: the host photo, the donor's region, and the sentence before and after."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from snoc.datasets.photos import Photo
from snoc.fdm.pairs import Pair
from snoc.language.words import sentence
from snoc.report.causes import DETECTED
from snoc.report.likeness import Example
from snoc.report.run import Augmentation, Run
from snoc.store.files import digest

SHOWN = 3  # swaps of each object
LONGEST = 40  # words of a sentence

Rewrite = Mapping[str, str]  # an entry of `Augmentation.sentences`


class Span(NamedTuple):
    text: str
    changed: bool


class Swap(NamedTuple):
    host: Photo
    old: str  # the seen object that leaves it
    boxes: list[list[float]]  # of that object
    donor: Example
    before: list[Span]
    after: list[Span]
    how: str


def swaps(run: Run, augmentation: Augmentation, label: int) -> Iterator[Swap]:
    """Chosen by a hash, so that they are as good or as bad as the rest.

    No two share a host or a sentence, nor a donor photo while there is another.
    """
    left = sorted(_rewrites(run, augmentation, label), key=digest)
    lent: list[Photo] = []
    while left and len(lent) < SHOWN:
        pair, rewrite = min(left, key=lambda entry: _donor(run, entry[0]).photo in lent)
        yield (swap := _swap(run, pair, rewrite))
        lent.append(swap.donor.photo)
        left = [
            (other, its)
            for other, its in left
            if other.row != pair.row and all(its[k] != rewrite[k] for k in ("before", "after"))
        ]


def _rewrites(run: Run, augmentation: Augmentation, label: int) -> Iterator[tuple[Pair, Rewrite]]:
    """A pair stores only its new sentences. The source of each is among its host's own."""
    pairs = [pair for pair in augmentation.pairs if pair.new == label]
    hosts, sources = {pair.row for pair in pairs}, defaultdict(list)
    for row, tokens in run.dataset.sentences:
        if row in hosts:
            sources[row].append(sentence(tokens))
    listed = {(entry["before"], entry["after"]): entry for entry in augmentation.sentences}
    for pair in pairs:
        for key in ((before, after) for before in sources[pair.row] for after in pair.sentences):
            if key in listed:
                yield pair, listed[key]


def _donor(run: Run, pair: Pair) -> Example:
    row, place = divmod(pair.donor, run.regions.ids.shape[1])
    return Example(run.photos[row], run.regions.boxes[row, place].tolist())


def _swap(run: Run, pair: Pair, rewrite: Rewrite) -> Swap:
    scores = run.regions.scores[pair.row] * (run.regions.labels[pair.row] == pair.old)
    before, after = rewrite["before"].split()[:LONGEST], rewrite["after"].split()[:LONGEST]
    kept = SequenceMatcher(a=before, b=after).get_matching_blocks()
    return Swap(
        run.photos[pair.row],
        run.names[pair.old],
        run.regions.boxes[pair.row, scores >= min(DETECTED, scores.max())].tolist(),
        _donor(run, pair),
        [*_spans(before, [(block.a, block.size) for block in kept])],
        [*_spans(after, [(block.b, block.size) for block in kept])],
        rewrite["how"],
    )


def _spans(words: list[str], kept: list[tuple[int, int]]) -> Iterator[Span]:
    """`kept` has the start and length of each unchanged stretch, the last at the very end."""
    done = 0
    for start, length in kept:
        if start > done:
            yield Span(" ".join(words[done:start]), changed=True)
        done = start + length
        if length:
            yield Span(" ".join(words[start:done]), changed=False)
