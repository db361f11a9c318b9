"""Some of FDM's made-up sentences, beside the training sentences that they come from."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from heapq import nsmallest
from typing import NamedTuple

from snoc.report.run import Augmentation
from snoc.store.files import digest

SHOWN = 3  # sentences of each object
LONGEST = 40  # words of a sentence


class Span(NamedTuple):
    text: str
    changed: bool


class Rewrite(NamedTuple):
    before: list[Span]
    after: list[Span]
    how: str


def rewrites(augmentation: Augmentation, name: str) -> list[Rewrite]:
    """Chosen by a hash, so that they are as good or as bad as the rest."""
    own = (sentence for sentence in augmentation.sentences if sentence["object"] == name)
    return [_rewrite(sentence) for sentence in nsmallest(SHOWN, own, key=digest)]


def _rewrite(sentence: Mapping[str, str]) -> Rewrite:
    before, after = sentence["before"].split()[:LONGEST], sentence["after"].split()[:LONGEST]
    kept = SequenceMatcher(a=before, b=after).get_matching_blocks()
    return Rewrite(
        [*_spans(before, [(block.a, block.size) for block in kept])],
        [*_spans(after, [(block.b, block.size) for block in kept])],
        sentence["how"],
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
