"""The attribute classifier's examples: regions of training photos with words that describe them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from snoc.datasets.dataset import Dataset
from snoc.fdm.attributes import Described
from snoc.fdm.graphs.edit import attributes_of, nodes_naming
from snoc.fdm.graphs.graph import SceneGraph
from snoc.language.lexicon import normalise
from snoc.runtime.errors import SnocError
from snoc.scene.boxes import overlaps
from snoc.scene.regions import Regions

SAME_THING = 0.5  # the IoU from which a Visual Genome box describes a detected one


def from_captions(
    dataset: Dataset, graphs: Sequence[SceneGraph], regions: Regions, min_score: float
) -> list[Described]:
    """What the captions say of an object goes to the largest sure box of its class."""
    lexicon, areas = dataset.vocabulary.lexicon, regions.areas
    descriptions = defaultdict(list)
    for (row, tokens), graph in zip(dataset.sentences, graphs, strict=True):
        for label in sorted({m.label for m in map(lexicon.mention, tokens) if m}):
            sure = (regions.labels[row] == label) & (regions.scores[row] >= min_score)
            if sure.any() and nodes_naming(graph, lexicon, label):
                region = int(regions.ids[row, (areas[row] * sure).argmax()])
                descriptions[region].append(attributes_of(graph, lexicon, label))
    return [Described(region, _shares(said)) for region, said in descriptions.items()]


def from_visual_genome(folder: Path, dataset: Dataset, regions: Regions) -> list[Described]:
    """Half of Visual Genome's photos are COCO's: its attributes of those in the training split."""
    train = dataset.splits["train"]
    rows = {str(id): row for id, row in zip(train.ids, train.rows, strict=True)}
    try:
        sizes = {image["image_id"]: image for image in _read(folder / "image_data.json")}
        described = [
            example
            for entry in _read(folder / "attributes.json")
            if (image := sizes.get(entry["image_id"])) and str(image["coco_id"]) in rows
            for example in _match(entry["attributes"], image, regions, rows[str(image["coco_id"])])
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SnocError(
            f"{folder} should hold Visual Genome's image_data.json and attributes.json: {error!r}"
        ) from None
    if not described:
        raise SnocError(
            f"No box in {folder} matches one of a training photo (by coco_id). Unset "
            "fdm.attributes.visual_genome to learn attributes from the training captions."
        )
    return described


def _match(objects: Any, image: Any, regions: Regions, row: int) -> Iterator[Described]:
    size = np.tile([image["width"], image["height"]], 2)
    for thing in objects:
        box = [thing["x"], thing["y"], thing["x"] + thing["w"], thing["y"] + thing["h"]]
        [iou] = overlaps(np.array([box]) / size, regions.boxes[row])
        words = [word for word in map(normalise, thing.get("attributes", [])) if word]
        if words and iou.max() >= SAME_THING:
            yield Described(int(regions.ids[row, iou.argmax()]), dict.fromkeys(words, 1.0))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _shares(descriptions: list[list[str]]) -> dict[str, float]:
    counts = Counter(word for words in descriptions for word in words)
    return {word: count / len(descriptions) for word, count in counts.items()}
