"""Take out of a parsed scene graph what no longer holds, and give it another place."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from snoc.fdm.graphs.graph import Node, Relation, SceneGraph
from snoc.fdm.graphs.tagging import look_up
from snoc.fdm.graphs.wordlists import COMPOUNDS, PREPOSITIONS

WHERE = ("in", "on", "at", "down")  # the prepositions that can say where a whole scene is

IsOdd = Callable[[str], bool]  # of a word or a phrase


class Place(NamedTuple):
    preposition: str
    name: str


def places_in(graph: SceneGraph) -> Iterator[Place]:
    """Those with an article: "on a street", but not "at night" or "on his back"."""
    for relation in graph.relations:
        preposition = relation.wording.rpartition(" ")[2]
        if preposition in WHERE and len(relation.objects) == 1:
            node = graph.nodes[relation.objects[0]]
            if node.opener in ("a", "an") and not node.quantity:
                yield Place(preposition, node.name)


def refitted(
    graph: SceneGraph, is_odd: IsOdd, places: Sequence[Place], sound: Container[int] = ()
) -> SceneGraph:
    """The graph up to its first odd noun or verb, with odd modifiers at `sound` nodes only.

    Where that cuts it short, the first of `places` ends it, unless it has one of them already:
    "a bus traveling down the tracks" becomes "a bus traveling down a street".
    """
    end = next((i for i, n in enumerate(graph.nodes) if is_odd(_head(n.name))), len(graph.nodes))
    relations: list[Relation] = []
    for relation in graph.relations:
        if (
            is_odd(relation.wording)
            or max((*relation.subjects[:1], *relation.objects[:1], 0)) >= end
        ):
            said = [i for r in relations for i in r.subjects + r.objects] or relation.subjects
            end = min(end, max(said, default=-1) + 1)
            break
        relations.append(relation)
    nodes = tuple(n if i in sound else _plain(n, is_odd) for i, n in enumerate(graph.nodes[:end]))
    kept = replace(graph, nodes=nodes, relations=tuple(_before(end, r) for r in relations))
    placed = {_head(place.name) for place in places} & {_head(node.name) for node in nodes}
    if not nodes or not places or placed or len(relations) == len(graph.relations):
        return kept
    return _at(kept, graph.relations[len(relations)], is_odd, places)


def _head(name: str) -> str:
    return name if name in COMPOUNDS else name.rpartition(" ")[2]


def _plain(node: Node, is_odd: IsOdd) -> Node:
    name = node.name.rpartition(" ")[2] if is_odd(node.name) else node.name
    return node._replace(name=name, attributes=tuple(a for a in node.attributes if not is_odd(a)))


def _before(end: int, relation: Relation) -> Relation:
    subjects, objects = (
        tuple(i for i in g if i < end) for g in (relation.subjects, relation.objects)
    )
    return relation._replace(subjects=subjects, objects=objects)


def _at(graph: SceneGraph, lost: Relation, is_odd: IsOdd, places: Sequence[Place]) -> SceneGraph:
    """The `lost` relation's verb stays if it led to a place too: "parked at", not "pulling"."""
    count, (verb, *rest) = len(graph.nodes), lost.wording.split()
    place = next((p for p in places if [verb, *rest][-1] == p.preposition), places[0])
    relation = Relation((count - 1,), place.preposition, (count,))
    keeps_verb = look_up(verb).verb and not is_odd(verb) and PREPOSITIONS.intersection(rest[:1])
    if keeps_verb and lost.subjects and max(lost.subjects) < count:
        relation = relation._replace(wording=f"{verb} {place.preposition}", opener=lost.opener)
    nodes = (*graph.nodes, Node(place.name, opener="a"))
    return replace(graph, nodes=nodes, relations=(*graph.relations, relation))
