"""The verb that starts a relation's wording, as a lemma and a form."""

from functools import cache

import lemminflect

from snoc.fdm.graphs.tagging import Tag, look_up

FORMS = ("VBG", "VBZ", "VBN", "VBD")  # flying, flies, flown, flew


@cache
def uninflected(wording: str) -> tuple[str, str]:
    """("sit on", "VBG") for "sitting on". The form is empty where there is nothing to undo."""
    first, space, rest = wording.partition(" ")
    lemma = _lemma(first)
    for form in FORMS if lemma not in ("", first) else ():
        if inflected(lemma, form) == first:
            return lemma + space + rest, form
    return wording, ""


@cache
def inflected(wording: str, form: str) -> str:
    """The inverse of `uninflected`. A wording that starts with no lemma stays as it is."""
    first, space, rest = wording.partition(" ")
    if not form or _lemma(first) != first:
        return wording
    spellings = lemminflect.getInflection(first, form, inflect_oov=False)
    return str(spellings[0]) + space + rest if spellings else wording


def _lemma(word: str) -> str:
    entry = look_up(word)
    return entry.verb if entry.fixed in (None, Tag.VERB) else ""
