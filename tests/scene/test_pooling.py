import numpy as np
import pytest

from snoc.scene.pooling import pool_boxes

MAP = np.array([[[0, 4, 8, 12], [20, 24, 28, 32]]], np.float32)


@pytest.mark.parametrize(
    ("box", "mean"),
    [
        ([0, 0, 1, 1], 16),
        ([0.25, 0.5, 0.5, 1], 24),
        ([0, 0, 0.375, 0.5], 4 / 3),  # one cell and half of the next
        ([0.6, 0.2, 0.6, 0.2], 8),  # a point
        ([1, 1, 1, 1], 32),
    ],
)
def test_region_is_the_mean_of_the_map_under_the_box(box, mean):
    assert pool_boxes(MAP, np.array([box], np.float32)).item() == pytest.approx(mean, rel=1e-3)


def test_no_boxes_give_no_regions():
    assert pool_boxes(MAP, np.zeros((0, 4), np.float32)).shape == (0, 1)
