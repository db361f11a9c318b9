"""CHAIR (Rohrbach et al. 2018): how often captions name a COCO object that their photo lacks.

Only the true boxes say what is there. The paper also counts what a reference names, and so gets
lower figures.
"""

import re
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from snoc.language.inflection import plural
from snoc.language.lexicon import Lexicon, Noun, ObjectNames
from snoc.store.files import read_lines

# "A baby elephant" and "a passenger train" name no person.
QUALIFIER = re.compile(
    r"\b(?:baby|adult) (?=(?:bird|cat|dog|horse|sheep|cow|elephant|bear|zebra|giraffe|animal|cub)"
    r"s?\b)|\bpassenger (?=(?:jet|train)s?\b)"
)


def chair(captions: Mapping[str, str], boxed: Mapping[str, Collection[str]]) -> dict[str, float]:
    absent = [[name not in boxed[id] for name in mentioned(text)] for id, text in captions.items()]
    return {
        "CHAIR by caption": 100 * sum(map(any, absent)) / len(absent),
        "CHAIR by mention": 100 * sum(map(sum, absent)) / max(sum(map(len, absent)), 1),
    }


def mentioned(caption: str) -> list[str]:
    """The class of each object that a caption names, with repeats."""
    text = QUALIFIER.sub("", caption.lower())
    if "toilet" in text:  # Its seat is no chair.
        text = re.sub(r"\bseats?\b", "", text)
    return [_lexicon().objects[label].name for label in _lexicon().named(text)]


@cache
def _lexicon() -> Lexicon:
    lines = read_lines(Path(__file__).with_suffix(".txt"))
    groups = [line.split(", ") for line in lines if not line.startswith("#")]
    return Lexicon([ObjectNames(g[0], tuple(Noun(n, plural(n)) for n in g)) for g in groups])
