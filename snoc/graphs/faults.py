"""Whether a written sentence says what its graph says."""

from collections import Counter

from snoc.graphs.edit import nodes_naming
from snoc.graphs.graph import SceneGraph
from snoc.graphs.parser import parse
from snoc.graphs.tagging import is_function_word, tokens
from snoc.language.lexicon import Lexicon


def fault(graph: SceneGraph, sentence: str, lexicon: Lexicon, label: int) -> str | None:
    """Why the sentence of an edited graph should not be used, or None if it is sound.

    `label` is the new object. The reasons are a few fixed phrases, fit for counting.
    """
    phrases = [" ".join([node.quantity, *node.attributes, node.name]) for node in graph.nodes]
    phrases += [relation.wording for relation in graph.relations]
    expected = sum(lexicon.named(phrase).count(label) for phrase in phrases)
    if not nodes_naming(graph, lexicon, label) or lexicon.named(sentence).count(label) != expected:
        return "misnames the object"
    if _content(sentence) != _content(" ".join(phrases)):
        return "drops or repeats content"
    if len(parse(sentence).relations) < len(graph.relations):
        return "breaks a relation"
    return None


def _content(text: str) -> Counter[str]:
    return Counter(word for word in tokens(text) if not is_function_word(word))
