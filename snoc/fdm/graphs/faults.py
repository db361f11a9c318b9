"""Whether a written sentence says what its graph says."""

from snoc.fdm.graphs.edit import nodes_naming
from snoc.fdm.graphs.graph import Relation, SceneGraph
from snoc.fdm.graphs.tagging import is_function_word, look_up, tokens
from snoc.fdm.graphs.wordlists import BACK_REFERENCES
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
    if sorted(_content(sentence)) != sorted(_content(" ".join(phrases))):
        return "drops or repeats content"
    if not all(_in_order(graph, relation, sentence) for relation in graph.relations):
        return "breaks a relation"
    return None


def _in_order(graph: SceneGraph, relation: Relation, sentence: str) -> bool:
    """Whether the relation comes after a subject of its own and before an object."""
    refers_back = relation.wording.rpartition(" ")[2] in BACK_REFERENCES  # "with a lamp on it"
    subjects = [graph.nodes[index].name for index in relation.subjects[:1]]
    objects = [] if refers_back else [graph.nodes[index].name for index in relation.objects[:1]]
    remaining = iter(_content(sentence))
    return all(
        word in remaining for word in _content(" ".join([*subjects, relation.wording, *objects]))
    )


def _content(text: str) -> list[str]:
    """The words that carry meaning, with verbs as lemmas."""
    return [look_up(word).verb or word for word in tokens(text) if not is_function_word(word)]
