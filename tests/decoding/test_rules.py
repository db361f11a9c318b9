import torch

from snoc.decoding.actions import FREE, Actions
from snoc.decoding.rules import NoRepeats, OnlyWhereLikely, WholeSwitch

NOTHING = Actions(*[None] * len(Actions._fields))


def under(rule, probabilities, history=(0,)):
    scores = torch.tensor([probabilities]).log()
    after = rule(scores, torch.tensor([history]), torch.tensor([0]))
    return [round(probability, 4) for probability in after[0].exp().tolist()]


def test_a_constraint_cannot_be_met_where_its_object_is_unlikely():
    rule = OnlyWhereLikely(torch.tensor([[0, 0.1, 0.1, 0]]))
    assert under(rule, [0.01, 0.04, 0.15, 0.8]) == [0.01, 0, 0.15, 0.8]


def test_the_best_slot_competes_on_the_whole_switch():
    rule = WholeSwitch(NOTHING._replace(retrieves=torch.tensor([False, True, True, True])))
    assert under(rule, [0.4, 0.3, 0.1, 0.2]) == [0.4, 0.6, 0.2, 0.4]
    assert under(rule, [1.0, 0, 0, 0]) == [1, 0, 0, 0]


def test_a_topic_comes_up_once_by_whichever_action():
    rule = NoRepeats(NOTHING._replace(topics=torch.tensor([[FREE, 7, 7, 3]])))
    assert under(rule, [0.25] * 4, history=[0, 1]) == [0.25, 0, 0, 0.25]
