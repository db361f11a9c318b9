"""The part of METEOR's paraphrase table that some sentences can use.

Loading all five million pairs is most of the cost of starting METEOR. A pair can only match
when every word of both its phrases is in the sentences, so the others can go without a trace.
"""

import gzip
import re
from collections.abc import Iterator
from itertools import compress, count
from pathlib import Path

from snoc.scoring import java

_TABLE = "meteor/data/paraphrase-en.gz"  # three lines a pair: probability, phrase, paraphrase
_BLOCK = 1 << 18
_LETTERS_ONLY = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))
_LONE_DOT = re.compile(r"(?<!\.)\.(?!\.)")


def spellings(text: str) -> set[bytes]:
    """Every run of the letters a-z that can be in the text once METEOR has normalised it.

    Its normaliser never parts two such letters, and joins them only by dropping the dots of an
    abbreviation ("u.s." becomes "us").
    """
    lower = text.lower()
    both = f"{lower} {_LONE_DOT.sub('', lower)}" if "." in lower else lower
    return set(both.encode(errors="replace").translate(_LETTERS_ONLY).split())


def write_table(known: set[bytes], path: Path) -> None:
    """Write, in their order, the pairs that have no spelling outside `known`."""

    def is_known(phrase: bytes) -> bool:
        return known.issuperset(phrase.translate(_LETTERS_ONLY).split())

    with gzip.open(path, "wb", compresslevel=0) as table:
        for phrases, paraphrases in _blocks():
            usable = set(filter(is_known, set(phrases)))  # a phrase has several pairs
            rows = compress(count(), map(usable.__contains__, phrases))
            pairs = ((phrases[row], paraphrases[row]) for row in rows)
            # METEOR ignores the probability.
            table.write(b"".join(b"0\n%s\n%s\n" % pair for pair in pairs if is_known(pair[1])))


def _blocks() -> Iterator[tuple[list[bytes], list[bytes]]]:
    """The table's phrases and their paraphrases, a few thousand at a time."""
    rest = b""
    with gzip.open(java.shipped(_TABLE)) as table:
        while block := table.read(_BLOCK):
            lines = (rest + block).split(b"\n")
            whole = (len(lines) - 1) // 3 * 3
            rest = b"\n".join(lines[whole:])
            yield lines[1:whole:3], lines[2:whole:3]
