from types import SimpleNamespace

import numpy as np
import pytest

from snoc.datasets.pictures import InMemory
from snoc.extraction.cached import CachedDetector
from snoc.objects.chain import Chain
from snoc.scene.boxes import featureless
from snoc.scene.found import Found
from tests.objects.squares import scene

LEFT, RIGHT, WHOLE = (0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 1, 1)
PHOTOS = [InMemory(scene(ground=colour)) for colour in ("red", "blue", "green")]


class Fixed:
    """A detector that finds the same boxes in every photo, and notes the size of its batches."""

    def __init__(self, **things):
        self.classes, self.fingerprint, self.batches = list(things), things, []
        boxes, labels = np.array([*things.values()]), np.arange(len(things))
        self.found = featureless(boxes, np.full(len(things), 0.8), labels)

    def stream(self, photos):
        self.batches += [len(photos)] if photos else []
        return (self.found for _ in photos)


def finder(merge, detector):
    network = CachedDetector(detector)

    def find(photos, detected):
        return [Found.of(network.detections(photo)).sure() for photo in photos]

    return SimpleNamespace(names=detector.classes, network=network, find=find, merge=merge)


def names(chain):
    [found] = chain.find(PHOTOS[:1])
    return [chain.classes[label] for label in found.labels]


@pytest.fixture
def chain():
    return Chain(CachedDetector(Fixed(cup=LEFT, dog=RIGHT)), top=3)


def test_a_finder_that_overrules_takes_the_place_of_the_label_on_its_region_only(chain):
    assert names(chain.then(finder(Found.overruled, Fixed(Max=RIGHT)))) == ["Max", "cup"]


def test_a_finder_that_follows_leaves_the_detectors_boxes_and_gets_what_room_is_left(chain):
    nouns = finder(Found.followed, Fixed(mug=LEFT, kitchen=WHOLE))
    assert names(chain.then(nouns)) == ["cup", "dog", "mug"]


def test_an_object_that_is_named_as_a_class_is_that_class(chain):
    longer = chain.then(finder(Found.overruled, Fixed(Dog=LEFT)))
    assert (longer.classes, names(longer)) == (["cup", "dog"], ["dog", "dog"])


def test_a_finders_true_score_stays_beside_the_one_that_the_model_reads(chain):
    [found] = chain.then(finder(Found.overruled, Fixed(Max=RIGHT))).find(PHOTOS[:1])
    assert found.scores == pytest.approx([0.994, 0.8])
    assert found.true_scores == pytest.approx([0.8, 0.8])


def test_each_network_gets_a_batch_at_once():
    first, second = Fixed(cup=LEFT), Fixed(Max=RIGHT)
    chain = Chain(CachedDetector(first), top=3).then(finder(Found.overruled, second))
    assert len(list(chain.find(PHOTOS))) == 3
    assert first.batches == second.batches == [3]
