"""Choose from a beam the sentence that says what its graph says."""

from collections import Counter
from collections.abc import Hashable, Sequence

from snoc.fdm.graphs.graph import SceneGraph
from snoc.fdm.graphs.parser import parse
from snoc.fdm.graphs.verbs import uninflected


def most_faithful(graph: SceneGraph, sentences: Sequence[str]) -> str:
    """The first of the sentences whose own parse loses fewest of the graph's tuples.

    "A lamp stands behind a desk with a shade" has the right pieces, but gives the desk the shade.
    """
    if len(sentences) == 1:
        return sentences[0]
    meant = _facts(graph)
    lost: list[int] = []
    for text in sentences:
        lost.append((meant - _facts(parse(text))).total())
        if not lost[-1]:
            break
    return sentences[lost.index(min(lost))]


def _facts(graph: SceneGraph) -> Counter[Hashable]:
    """The tuples, free of order and grammar."""
    nodes = [(node.name, frozenset(node.attributes), node.quantity) for node in graph.nodes]
    relations = [
        (
            frozenset(nodes[index] for index in relation.subjects),
            uninflected(relation.wording)[0],
            frozenset(nodes[index] for index in relation.objects),
        )
        for relation in graph.relations
    ]
    return Counter([*nodes, *relations])
