"""What a sentence says: its objects, their attributes, and the relations between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


class Node(NamedTuple):
    """One mention of an object: "and | two | red | coffee cups"."""

    name: str  # the noun as written, with the nouns that modify it
    attributes: tuple[str, ...] = ()
    quantity: str = ""  # "two", "large herd of"
    opener: str = ""  # the function words before it: "the", "and his", "there is a"


class Relation(NamedTuple):
    """What holds between nodes, which are given by index because two may share a name.

    Without objects it is something that the subjects do ("a dog sleeping") or, if `quality`,
    an attribute that follows them ("the cup is red").
    """

    subjects: tuple[int, ...]
    wording: str  # as written: "sitting on"
    objects: tuple[int, ...] = ()
    predicate: str = ""  # the normal form, where it differs: "sit on"
    opener: str = ""  # "that is", "while"
    quality: bool = False


@dataclass(frozen=True)
class SceneGraph:
    nodes: tuple[Node, ...] = ()
    relations: tuple[Relation, ...] = ()
    # Whether the openers, the forms of verbs and the order of nodes, attributes and relations
    # are a sentence's. The writer keeps them if so, and chooses its own if not.
    worded: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"nodes": self.nodes, "relations": self.relations, "worded": self.worded}

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "SceneGraph":
        nodes = (Node(name, tuple(attributes), *rest) for name, attributes, *rest in value["nodes"])
        relations = (
            Relation(tuple(subjects), wording, tuple(objects), *rest)
            for subjects, wording, objects, *rest in value["relations"]
        )
        return cls(tuple(nodes), tuple(relations), value["worded"])
