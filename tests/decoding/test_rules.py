import torch

from snoc.decoding.actions import FREE, NOTHING, Actions
from snoc.decoding.rules import (
    NeverSpelled,
    NoEarlyEnd,
    NoRepeats,
    OnlyWhereLikely,
    WholeProxies,
    WholeSwitch,
)

BLANK = Actions(*[None] * len(Actions._fields))


def under(rule, probabilities, history=(0,)):
    scores = torch.tensor([probabilities]).log()
    after = rule(scores, torch.tensor([history]), torch.tensor([0]))
    return [round(probability, 4) for probability in after[0].exp().tolist()]


def test_a_constraint_cannot_be_met_where_its_object_is_unlikely():
    rule = OnlyWhereLikely(torch.tensor([[0, 0.1, 0.1, 0]]))
    assert under(rule, [0.01, 0.04, 0.15, 0.8]) == [0.01, 0, 0.15, 0.8]


def test_the_best_slot_competes_on_the_whole_switch():
    rule = WholeSwitch(BLANK._replace(retrieves=torch.tensor([False, True, True, True])))
    assert under(rule, [0.4, 0.3, 0.1, 0.2]) == [0.4, 0.6, 0.2, 0.4]
    assert under(rule, [1.0, 0, 0, 0]) == [1, 0, 0, 0]


def test_a_topic_comes_up_once_by_whichever_action():
    rule = NoRepeats(BLANK._replace(topics=torch.tensor([[FREE, 7, 7, 3]])))
    assert under(rule, [0.25] * 4, history=[0, 1]) == [0.25, 0, 0, 0.25]


def test_a_sentence_does_not_end_where_the_model_would_go_on():
    rule = NoEarlyEnd(BLANK._replace(ends=torch.tensor([True, False, False])))
    assert under(rule, [0.01, 0.01, 0.98]) == [0, 0.01, 0.98]
    assert under(rule, [0.2, 0.01, 0.79]) == [0.2, 0.01, 0.79]


def test_a_proxy_cannot_be_finished_as_words():
    rule = NeverSpelled(torch.tensor([[[1, 2], [3, NOTHING], [NOTHING, NOTHING]]]))
    assert under(rule, [0.25] * 4, history=[0]) == [0.25, 0.25, 0.25, 0]
    assert under(rule, [0.25] * 4, history=[0, 1]) == [0.25, 0.25, 0, 0]


def test_a_retrieval_goes_on_with_its_proxy_and_nothing_is_joined_to_it():
    joins, retrieving = torch.tensor([False, True, True, False]), torch.tensor([[[3, 1]]])
    actions = BLANK._replace(joins=joins, retrieving=retrieving)
    rule = WholeProxies(actions, [lambda scores, *_: scores - 1], least=torch.tensor([[0.1]]))
    assert under(rule, [0.5, 0.05, 0.05, 0.4], history=[0, 3]) == [0, 0, 0, 0]
    assert under(rule, [0.1, 0.2, 0.3, 0.4], history=[0, 3]) == [0, 0.2, 0, 0]
    assert under(rule, [0.1, 0.2, 0.3, 0.4], history=[0, 3, 1]) == [0.0368, 0, 0, 0.1472]
