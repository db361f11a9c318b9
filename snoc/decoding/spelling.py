"""From actions to a caption, with each object's true name in the place of its proxy."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile
from math import exp, prod

from snoc.decoding.results import Caption, Word
from snoc.language.inflection import mend_articles
from snoc.language.lexicon import normalise
from snoc.language.names import noun_phrase_start, said_by_name
from snoc.language.tokenizer import END, PAD, SPECIAL, UNKNOWN
from snoc.language.vocabulary import Vocabulary
from snoc.language.words import CLINGING, VERBS, parts_of_speech, sentence
from snoc.memory.scenes import Scenes
from snoc.models.network import Network
from snoc.models.params import WITH_A_SWITCH

NEW_CLAUSE = re.compile(" (?:while|as|like|that|what|where|which|who|and (?:an?|the|its)) ")


def spell(
    actions: Sequence[int], log_probs: Sequence[float], network: Network, scenes: Scenes, row: int
) -> Caption:
    """A name comes back by its slot and never by its string: beside a bus whose proxy is "truck"
    there may be a real truck."""
    vocabulary, pieces, given = network.vocabulary, network.tokenizer.pieces, scenes.names[row]
    said = takewhile(lambda action: action not in (END, PAD), actions)
    taken = zip(said, map(exp, log_probs), strict=False)
    words: list[Word] = []
    products: set[int] = set()  # the slots of taught names that are no plain nouns
    names = {vocabulary.spoken[label].singular for label in vocabulary.proper}
    for action, probability in taken:
        if action < len(pieces):
            piece = pieces[action] or f" {SPECIAL[UNKNOWN]}"
            _write(words, piece, probability, network)
            continue
        slot, plural = divmod(action - len(pieces), 2)
        term = vocabulary.term(scenes.memory.labels[row, slot], given)
        noun, proxy = term.noun, network.proxy(term, scenes.memory.proxies[row, slot])
        probability *= _skip(taken, len(network.tokenizer.encode(proxy[plural])) - 1)
        if term.proper:
            del words[noun_phrase_start([word.text for word in words]) :]
            names.add(noun.singular)
        if term.proper or (not term.is_word and (len({*noun}) == 1 or not noun.singular.islower())):
            products.add(slot)
        one = not plural or (bool(words) and words[-1].text.lower() in ("a", "an"))
        box = tuple(scenes.regions.boxes[row, scenes.memory.places[row, slot]].tolist())
        by_proxy = proxy != noun and network.cell.params.proxy == "word"
        name = noun.singular if one else noun.plural
        words.append(Word(name, probability, slot, box, proxy.singular if by_proxy else None))
    words = _of_one(_as_a_statement(_unpacked(words, products), names), products, names)
    texts = mend_articles([word.text for word in words])
    mended = (replace(word, text=text) for word, text in zip(words, texts, strict=True))
    return Caption(sentence(texts), tuple(mended))


def _unpacked(words: Sequence[Word], products: set[int]) -> list[Word]:
    texts = [word.text for word in words]
    names = [place for place, word in enumerate(words) if word.slot in products]
    said = {other for place in names for other in said_by_name(texts, place)} - {*names}
    return [word for place, word in enumerate(words) if place not in said]


def _as_a_statement(words: list[Word], names: set[str]) -> list[Word]:
    """English has "a dog that is walking", but "Max is walking", unless a main verb follows."""
    texts = [word.text for word in words]
    if len(words) < 3 or texts[0] not in names or texts[1] not in ("that", "which", "who"):
        return words
    clause = NEW_CLAUSE.split(" ".join(texts[2:]))[0].split()
    goes_on = any(b in VERBS and a not in ("and", "also", "the") for a, b in pairwise(clause))
    return words if goes_on else [words[0], *words[2:]]


def _of_one(words: list[Word], products: set[int], names: set[str]) -> list[Word]:
    """The proxy "sunglasses" takes "are", but the one thing that opens the sentence does not."""
    texts = [word.text.lower() for word in words]
    at = next((place for place, word in enumerate(words[:-1]) if word.slot in products), None)
    if at is None or not (texts[0] in ("a", "an") or words[0].text in names):
        return words
    if any(word == "few" or "ADJ" not in parts_of_speech(word) for word in texts[1:at]):
        return words
    verb = {"are": "is", "have": "has"}.get(texts[at + 1], words[at + 1].text)
    return [*words[: at + 1], replace(words[at + 1], text=verb), *words[at + 2 :]]


def _write(words: list[Word], piece: str, probability: float, network: Network) -> None:
    """Add a word, or go on with the last one."""
    if not words or piece.startswith(" ") or CLINGING.fullmatch(piece):
        vocabulary = network.vocabulary
        mention = vocabulary.lexicon.mention(word := piece.strip())
        if not (mention and mention.label in vocabulary.proper):
            word = _as_given(word, vocabulary)
        elif network.cell.params.cell not in WITH_A_SWITCH:
            # Any other cell retrieves the dog called Sunny, and writes "sunny" of a day.
            del words[noun_phrase_start([before.text for before in words]) :]
            word = vocabulary.spoken[mention.label].singular
        words.append(Word(word, probability))
        return
    # The point of "12.99" turns out to be within a word.
    start = -2 if CLINGING.fullmatch(words[-1].text) else -1
    parts = [*words[start:], Word(piece, probability)]
    text, whole = "".join(part.text for part in parts), prod(part.probability for part in parts)
    words[start:] = [replace(parts[0], text=text, probability=whole)]


def _skip(taken: Iterator[tuple[int, float]], tokens: int) -> float:
    """Pass over the rest of a proxy, and give its probability."""
    return prod(probability for _, (_, probability) in zip(range(tokens), taken, strict=False))


def _as_given(word: str, vocabulary: Vocabulary) -> str:
    """A word in lower case that is an object's name gets that name's capitals and hyphens."""
    mention = vocabulary.lexicon.mention(word)
    forms = vocabulary.spoken[mention.label] if mention else ()
    return next((form for form in forms if normalise(form) == word), word)
