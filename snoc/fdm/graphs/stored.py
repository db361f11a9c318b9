"""The stored scene graphs of the training captions, in the order of the data set's sentences."""

from collections.abc import Sequence
from pathlib import Path

from snoc.fdm.graphs.graph import SceneGraph
from snoc.store.files import Format

FORMAT = Format("graph list", 1)


def save_graphs(graphs: Sequence[SceneGraph], path: Path) -> None:
    FORMAT.write(path, {"graphs": [graph.to_json() for graph in graphs]})


def load_graphs(path: Path) -> list[SceneGraph]:
    return [SceneGraph.from_json(graph) for graph in FORMAT.read(path)["graphs"]]
