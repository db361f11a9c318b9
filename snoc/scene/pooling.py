"""RoI pooling on an encoder's feature map."""

import numpy as np

from snoc.scene.detections import Floats


def pool_boxes(feature_map: Floats, boxes: Floats) -> Floats:
    """The exact mean of the map over each box: (D, height, width), (R, 4) -> (R, D)."""
    _, height, width = feature_map.shape
    rows = _overlap(boxes[:, 1], boxes[:, 3], height)
    columns = _overlap(boxes[:, 0], boxes[:, 2], width)
    pooled: Floats = np.einsum("dhw,rh,rw->rd", feature_map, rows, columns)
    return pooled


def _overlap(start: Floats, end: Floats, cells: int) -> Floats:
    """The share of each interval that lies in each cell of one axis: (R, cells)."""
    sliver = 1e-3  # A box without width still reads the cell that it lies in.
    start = np.clip(start, 0, 1 - sliver)[:, None]
    end = np.maximum(end[:, None], start + sliver)
    edges = np.linspace(0, 1, cells + 1, dtype=np.float32)
    inside = (np.minimum(end, edges[1:]) - np.maximum(start, edges[:-1])).clip(0)
    shares: Floats = inside / inside.sum(1, keepdims=True)
    return shares
