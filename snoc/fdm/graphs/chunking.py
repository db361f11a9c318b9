"""Tagged words, grouped into noun phrases and the words between them."""

import re
from collections.abc import Iterator

from snoc.fdm.graphs import wordlists as known
from snoc.fdm.graphs.graph import Node
from snoc.fdm.graphs.tagging import Tag, Word, is_plural, look_up

# One letter a word, so that a phrase is a regular expression.
_LETTERS = {
    Tag.NOUN: "N",
    Tag.ADJECTIVE: "J",
    Tag.NUMBER: "#",
    Tag.DETERMINER: "D",
    Tag.ADVERB: "R",
    Tag.CONJUNCTION: "&",
}
_NOUN_PHRASE = re.compile(r"(D*)(#*)((?:R*J(?:&*R*J)*)?)(N*[NS])")


def chunks(words: list[Word]) -> Iterator[tuple[list[Word], Node | None]]:
    """Each noun phrase with the words that lead up to it, then the words after the last."""
    words = _join_modifiers(_join_places(words))
    letters = "".join(map(_letter, words))
    end = 0
    pending: tuple[list[Word], Node] | None = None
    for match in _NOUN_PHRASE.finditer(letters):
        between, end = words[end : match.start()], match.end()
        determiners, numbers, modifiers, nouns = (words[slice(*match.span(i))] for i in range(1, 5))
        node = Node(_text(nouns), _attributes(modifiers), _text(numbers), _text(determiners))
        if pending and _text(between) == "of" and _is_measure(pending[1]):
            pending = pending[0], _measured(pending[1], node)
            continue
        if pending:
            yield pending
        pending = between, node
    if pending:
        yield pending
    yield words[end:], None


def _text(words: list[Word]) -> str:
    return " ".join(word.text for word in words)


def _letter(word: Word) -> str:
    # A plural ends its phrase: "gives the dogs food" has no "dogs food".
    if word.tag is Tag.NOUN and is_plural(word.text) and word.text != "sports":
        return "S"
    return _LETTERS.get(word.tag, "-")


def _attributes(modifiers: list[Word]) -> tuple[str, ...]:
    attributes, adverbs = [], []
    for word in modifiers:
        if word.tag is Tag.ADVERB:
            adverbs.append(word)
        elif word.tag is Tag.ADJECTIVE:
            attributes.append(_text([*adverbs, word]))
            adverbs = []
    return tuple(attributes)


def _is_measure(node: Node) -> bool:
    return node.name in known.COLLECTIONS or node.name in known.PORTIONS


def _measured(measure: Node, node: Node) -> Node:
    parts = [measure.quantity, *measure.attributes, measure.name, "of", node.opener, node.quantity]
    return node._replace(quantity=" ".join(filter(None, parts)), opener=measure.opener)


def _join_places(words: list[Word]) -> list[Word]:
    """Make one preposition of "on top of" and "at the edge of"."""
    joined: list[Word] = []
    for word in words:
        joined.append(word)
        if word.text == "of" and len(joined) > 2 and joined[-2].text in known.PLACES:
            length = 4 if len(joined) > 3 and joined[-3].text == "the" else 3
            if joined[-length].tag is Tag.PREPOSITION:
                joined[-length:] = [Word(_text(joined[-length:]), Tag.PREPOSITION)]
    return joined


def _join_modifiers(words: list[Word]) -> list[Word]:
    """Make one adjective of "light blue", "snow covered" and "four layer"."""
    joined: list[Word] = []
    for index, word in enumerate(words):
        described = word.tag is Tag.ADJECTIVE and joined and _modifies(joined[-1], word)
        if described or _is_measurement(words[max(index - 2, 0) : index + 2]):
            word = Word(_text([joined.pop(), word]), Tag.ADJECTIVE)
        elif word.text in known.DESCRIBING_NOUNS and " " in word.text:
            word = Word(word.text, Tag.ADJECTIVE)
        joined.append(word)
    return joined


def _is_measurement(words: list[Word]) -> bool:
    """Whether four words go like "a four layer cake", where the number counts no cakes."""
    if len(words) < 4 or words[0].text not in ("a", "an") or words[1].text in known.AMOUNTS:
        return False
    return re.fullmatch("#[NJ][NJ]", "".join(map(_letter, words[1:]))) is not None


def _modifies(word: Word, adjective: Word) -> bool:
    if word.text in known.SHADES and adjective.text in known.COLOURS:
        return True
    if word.tag is Tag.NOUN:
        return look_up(adjective.text).participle and not is_plural(word.text)
    return word.tag is Tag.ADJECTIVE and adjective.text in known.SUFFIX_ADJECTIVES
