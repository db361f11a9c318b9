import numpy as np

from snoc.memory.params import MemoryParams
from snoc.memory.slots import distinct
from snoc.objects.by_noun import ByNoun
from snoc.scene.found import Found
from tests import toy

WHOLE = (0, 0, 1, 1)


def found(*things):
    labels, scores = map(np.array, zip(*things, strict=True))
    return Found.unrivalled(np.tile(WHOLE, (len(labels), 1)), scores, labels, scores)


def test_a_noun_takes_its_rank_among_the_boxes_unless_one_is_of_its_class():
    unsure = found((1, 0.9), (2, 0.85))._replace(true_scores=np.array([0.6, 0.3]))
    merged = ByNoun.merge(found((1, 0.99), (2, 0.3)), unsure)
    assert merged.labels.tolist() == [1, 2, 2]
    assert merged.scores.round(2).tolist() == [np.float32(s) for s in (0.99, 0.85, 0.3)]


def test_a_noun_of_the_whole_photo_is_no_duplicate_of_a_large_box():
    regions = toy.regions([[(1, 0.99, (0, 0, 1, 0.98)), (2, 0.9, WHOLE), (3, 0.85, WHOLE)]])
    assert distinct(regions, offered=[2, 3])[0, :3].tolist() == [True, True, True]
    assert distinct(regions)[0, :3].tolist() == [True, False, False]


def test_a_sure_noun_keeps_the_detectors_guesses_out_of_the_memory():
    bird, otter = 1, 2
    least = MemoryParams().min_score

    def remembered(noun, chance):
        own = found((noun, 0.9))._replace(true_scores=np.array([chance]))
        merged = ByNoun.merge(found((bird, 0.99)), own)
        return merged.labels[merged.scores >= least].tolist()

    assert remembered(otter, 0.9) == [otter]
    assert remembered(otter, 0.5) == [bird, otter]
    assert remembered(bird, 0.9) == [bird]
