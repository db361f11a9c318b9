"""Where things are. An object's probe gives about 1 on its patches, and 0 on everyday ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import isqrt

import numpy as np

from snoc.objects.recognition.views import everyday
from snoc.scene.boxes import areas, intersections
from snoc.scene.detections import Floats
from snoc.scene.mentions import Box, Mention, boxes_of
from snoc.scene.pooling import pool_boxes

GAP = 0.7  # what a patch beside the thing costs its box, where one on the thing earns 1


def probe_of(patches: Floats) -> Floats:
    """Of what examples have in their middle and not at their edge: (X, N, D) -> (D,)."""
    side = isqrt(patches.shape[1])
    edge = np.pad(np.zeros((side - 2, side - 2)), 1, constant_values=1).ravel()
    contrast = middle(side) / middle(side).sum() - edge / edge.sum()
    likeness = patches @ (contrast @ patches).mean(0).astype(np.float32)
    halfway = (likeness.min(1, keepdims=True) + likeness.max(1, keepdims=True)) / 2
    on = likeness >= halfway
    # Fisher's discriminant, also against the examples' ground, whose patches echo what is on it.
    means = np.stack([patches[on].mean(0), patches[~on].mean(0)]) - everyday()["patch"]
    directions = means @ everyday()["precision"]
    probe: Floats = np.linalg.pinv(directions @ means.T)[0] @ directions
    return probe


def middle(side: int) -> Floats:
    """How central each patch is, up to 1: (N,)."""
    across = np.exp(-2 * np.linspace(-1, 1, side, dtype=np.float32) ** 2)
    return np.outer(across, across).ravel()


def responses(patches: Floats, probes: Floats) -> Floats:
    """(N, D), (K, D) -> (K, side, side)"""
    side = isqrt(len(patches))
    maps: Floats = (probes @ (patches - everyday()["patch"]).T).reshape(-1, side, side)
    return maps


def box_of(response: Floats) -> Box:
    """The box with the most of one object's patches and the fewest others: (side, side)."""
    side = len(response)
    on = response >= min(response.max() / 2, response.max())  # which may be below 0
    spans = np.array([*combinations(range(side + 1), 2)])
    covers = ((spans[:, :1] <= np.arange(side)) & (np.arange(side) < spans[:, 1:])).astype(float)
    gains = covers @ np.where(on, 1, -GAP) @ covers.T
    (top, bottom), (left, right) = spans[[*np.unravel_index(gains.argmax(), gains.shape)]] / side
    return float(left), float(top), float(right), float(bottom)


def places(maps: Floats, things: Sequence[Mention]) -> Iterator[Box]:
    """The likeliest place of any object, and then each other promising one: (K, side, side).

    The detector's `things` only tell two of a kind apart that stand side by side.
    """
    maps, side = maps.copy(), maps.shape[-1]
    while True:
        response = maps[maps.max((1, 2)).argmax()]
        box = box_of(response)
        if several := _several_in(box, things):
            box = several[pool_boxes(response[None], boxes_of(several)).argmax()].box
            things = [thing for thing in things if thing.box != box]
        yield box
        left, top, right, bottom = np.rint(np.multiply(box, side)).astype(int)
        maps[:, max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = 0
        if maps.max() < 1 / 2:  # nearer to everyday patches than to any object's
            return


def surroundings(box: Box) -> Box:
    """With a third of its size on each side, about as a close photo shows a thing."""
    start, end = np.reshape(box, (2, 2))
    return (*np.r_[start - (end - start) / 3, end + (end - start) / 3].clip(0, 1).tolist(),)


def on_one_thing(boxes: Floats, box: Box) -> list[bool]:
    """Which of the boxes lie mostly inside another, or it inside them: (R, 4) -> (R,)."""
    other = np.array([box], np.float32)
    shared = intersections(boxes, other)[:, 0]
    return [*(shared > np.minimum(areas(boxes), areas(other)) / 2)]


def _several_in(box: Box, things: Sequence[Mention]) -> list[Mention]:
    """Those of one class that lie in the box and apart, and together fill most of it."""
    near = [t for t, on in zip(things, on_one_thing(boxes_of(things), box), strict=True) if on]
    for pair in combinations(near, 2):
        first, second = pair
        apart = not on_one_thing(boxes_of([first]), second.box)[0]
        filled = intersections(boxes_of(pair), np.array([box])).sum() > areas(np.array(box)) / 2
        if first.key == second.key and apart and filled:
            return [*pair]
    return []
