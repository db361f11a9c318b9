"""Faults of a sentence that show without its photo. Both counts are lower bounds."""

from collections.abc import Collection
from itertools import pairwise

from snoc.language.words import FUNCTION_WORDS, words

# Not "on" or "in", with which a sentence may end: "with its lights on".
OPEN_ENDED = {"a", "an", "the", "and", "or", "of", "with", "is", "are", "its", "their", "that"}
OPEN_ENDED |= {"at", "to", "for", "from", "into", "onto", "near", "while", "as", "some", "has"}


def faults(captions: Collection[str]) -> dict[str, float]:
    return {
        "Ending mid-phrase": sum(map(ends_mid_phrase, captions)),
        "Repeating itself": sum(map(repeats_itself, captions)),
    }


def ends_mid_phrase(caption: str) -> bool:
    said = words(caption)
    return not said or said[-1] in OPEN_ENDED or caption.rstrip().endswith((",", ":", ";", "-"))


def repeats_itself(caption: str) -> bool:
    """A word twice running ("a dog and a dog"), or two content words or any three again."""
    said = words(caption)
    content = [word for word in said if word not in FUNCTION_WORDS]
    runs = [*pairwise(content), *zip(said, said[1:], said[2:], strict=False)]
    return any(a == b for a, b in pairwise(content)) or len(set(runs)) < len(runs)
