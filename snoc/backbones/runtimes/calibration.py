"""Measuring the ranges by which a model revision runs in int8. docs/vision.md says how."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from snoc.backbones.runtimes import Pixels
from snoc.backbones.runtimes.int8 import FORMAT, Ranges, as_map, layers, ops, weights_of
from snoc.backbones.runtimes.openvino import compiled
from snoc.backbones.runtimes.telemetry import import_openvino
from snoc.store.tensors import save_tensors

Kind = Literal["Convolution", "MatMul"]


def measure_ranges(model: Any, kind: Kind, photos: Iterable[Pixels]) -> Ranges:
    """Of the layers of one kind. That which reads the three colours gains nothing from int8."""
    chosen = {
        key: layer
        for key, layer in layers(model).items()
        if layer.get_type_name() == kind and weights_of(layer).shape[1] > 3
    }
    probes = [_probe(layer).output(0) for layer in chosen.values()]
    network = compiled(import_openvino().Model(probes, model.get_parameters()))
    seen = map(np.stack, zip(*(network(photo[None]).to_tuple() for photo in photos), strict=True))
    return {
        key: np.stack([each[:, 0].min(0), each[:, 1].max(0), each[:, 2].mean(0)])
        for key, each in zip(chosen, seen, strict=True)
    }


def save_ranges(ranges: Mapping[str, Any], path: Path) -> None:
    save_tensors(path, FORMAT, {key: value.astype(np.float16) for key, value in ranges.items()})


def _probe(layer: Any) -> Any:
    """The least, the greatest and the mean of each input channel: (3, C)."""
    inputs, reductions = as_map(layer), (ops.reduce_min, ops.reduce_max, ops.reduce_mean)
    return ops.concat([reduce(inputs, [2, 3]) for reduce in reductions], 0)
