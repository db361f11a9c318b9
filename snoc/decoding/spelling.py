"""From actions to a caption, with each object's true name in the place of its proxy."""

from collections.abc import Sequence
from dataclasses import replace
from math import exp

from snoc.decoding.results import Caption, Word
from snoc.language.inflection import mend_articles
from snoc.language.lexicon import normalise
from snoc.language.tokenizer import END, PAD, SPECIAL
from snoc.language.vocabulary import Vocabulary
from snoc.language.words import sentence
from snoc.memory.scenes import Scenes
from snoc.models.network import Network


def spell(
    actions: Sequence[int],
    scores: Sequence[float],
    network: Network,
    scenes: Scenes,
    row: int,
) -> Caption:
    """A name comes back by its slot and never by its string: beside a bus whose proxy is "truck"
    there may be a real truck."""
    pieces = network.tokenizer.pieces
    vocabulary, has_proxies = network.vocabulary, network.cell.params.proxy == "word"
    words: list[Word] = []
    for action, score in zip(actions, scores, strict=True):
        if action in (END, PAD):
            break
        if action < len(pieces):
            word = pieces[action].strip() or SPECIAL[action]
            words.append(Word(_as_given(word, vocabulary), exp(score)))
            continue
        slot, plural = divmod(action - len(pieces), 2)
        label, proxy = scenes.memory.labels[row, slot], scenes.memory.proxies[row, slot]
        noun = vocabulary.spoken[label]
        one = not plural or (bool(words) and words[-1].text in ("a", "an"))
        box = tuple(scenes.regions.boxes[row, scenes.memory.places[row, slot]].tolist())
        by_proxy = has_proxies and label in vocabulary.wordless
        stand_in = vocabulary.spoken[proxy].singular if by_proxy else None
        words.append(Word(noun.singular if one else noun.plural, exp(score), slot, box, stand_in))
    texts = mend_articles([word.text for word in words])
    mended = (replace(word, text=text) for word, text in zip(words, texts, strict=True))
    return Caption(sentence(texts), tuple(mended))


def _as_given(token: str, vocabulary: Vocabulary) -> str:
    """Tokens are in lower case, but an object's name keeps its capitals and hyphens."""
    mention = vocabulary.lexicon.mention(token)
    forms = vocabulary.spoken[mention.label] if mention else ()
    return next((form for form in forms if normalise(form) == token), token)
