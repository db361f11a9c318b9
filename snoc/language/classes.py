"""From a data set's name for a class, such as "Orange (fruit)" or "trash_can", to a sentence's."""

import re
from collections.abc import Sequence

from snoc.language.words import in_dictionary

_SENSE = re.compile(r"(?<=\w) *\(.*\).*")
_CAPITALISED = re.compile(r"\b[A-Z](?=[a-z]+\b)")  # neither "TV" nor "AirPods"


def as_written(classes: Sequence[str]) -> list[str]:
    """With spaces, and without the capitals that only a list has.

    Those of an English word go: "Human face". If most names have such, so do all others, as in
    "Guacamole". Else they are a name's own: "Nike", "Granny Smith".
    """
    spaced = [name.replace("_", " ") for name in classes]
    plain = [_has_idle_capital(without_sense(name)) for name in spaced]
    by_habit = 2 * sum(plain) > len(plain)
    return [
        _CAPITALISED.sub(lambda capital: capital[0].lower(), name) if by_habit or idle else name
        for name, idle in zip(spaced, plain, strict=True)
    ]


def without_sense(name: str) -> str:
    """Without the brackets that tell "bat (animal)" from another bat, and what follows them."""
    return _SENSE.sub("", name)


def _has_idle_capital(name: str) -> bool:
    return name == name.capitalize() and all(map(in_dictionary, name.split()))
