"""A graph as plain tuples, in the conventions of FACTUAL (Li et al. 2023).

Counts are digits, verbs are lemmas in the active voice, and a possessor "has" what it owns.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from snoc.fdm.graphs import wordlists as known
from snoc.fdm.graphs.graph import Node, Relation, SceneGraph
from snoc.fdm.graphs.tagging import look_up, singular


class Tuples(NamedTuple):
    objects: list[str]
    attributes: list[tuple[str, str]]
    relations: list[tuple[str, str, str]]


def as_tuples(graph: SceneGraph) -> Tuples:
    """Nodes go by their names here, so two that share one cannot be told apart."""
    names = [node.name for node in graph.nodes]
    attributes, triples, covers = [], [], []
    for node in graph.nodes:
        for word in (*_amounts(node), *node.attributes):
            if cover := re.fullmatch(r"(.+)[ -]covered", word):
                covers.append(cover[1])
                triples.append((cover[1], "cover", node.name))
            else:
                attributes.append((node.name, word))
    for relation in graph.relations:
        subjects = [names[index] for index in relation.subjects]
        if not relation.objects:
            attributes += product(subjects, _states(relation))
        for subject, target in product(subjects, relation.objects):
            triples.append(_triple(subject, relation, names[target]))
    return Tuples(names + covers, attributes, triples)


def _amounts(node: Node) -> Iterator[str]:
    for word in node.quantity.split():
        if word in known.PORTIONS:
            yield word
        elif word in ("group", "herd", "flock", "crowd"):
            yield "group of"
        elif word == "couple":
            yield "2"
        elif (count := known.NUMERALS.get(word, word)).isdigit() and count != "1":
            yield count
        elif word == "no":
            yield word


def _states(relation: Relation) -> list[str]:
    """The attributes in a relation that has no object: "sleeping", but not "together"."""
    words = relation.wording.split()
    if relation.quality or "not" in words:
        return [relation.wording]
    return [word for word in words if look_up(word).gerund or look_up(word).participle][:1]


def _triple(subject: str, relation: Relation, target: str) -> tuple[str, str, str]:
    predicate = relation.predicate or relation.wording
    verb, _, preposition = predicate.partition(" ")
    if predicate == "'s":
        return subject, "have", target
    if predicate == "of":
        return target, known.VESSELS.get(subject, "have"), subject
    if predicate == "full of":
        return subject, "fill with", target
    if predicate == "in" and _is(subject, known.ANIMATE) and _is(target, known.CLOTHES):
        return subject, "wear", target
    if predicate == "dress in":
        return subject, "wear", target
    if verb == "lie":
        return subject, f"lay {preposition}".strip(), target
    passive = any(look_up(word).participle for word in relation.wording.split())
    has_agent = preposition == "by" and verb not in ("park", "sit", "stand", "seat")
    if passive and (has_agent or predicate in ("cover in", "cover with")):
        return target, verb, subject
    return subject, predicate, target


def _is(name: str, kind: frozenset[str]) -> bool:
    head = name.rpartition(" ")[2]
    return head in kind or singular(head) in kind
