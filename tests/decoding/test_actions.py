import torch

from snoc.decoding.actions import Actions
from snoc.decoding.rules import NoRepeats
from tests import toy


def test_a_preposition_may_come_twice_and_a_content_word_may_not():
    network = toy.network()
    actions = Actions.of(network, network.batch(toy.scenes([[]])))
    history = torch.tensor([toy.tokens(network, ["a", "man", "near", "a", "plate", "on"])])
    scores = NoRepeats(actions)(torch.zeros(actions.topics.shape), history, torch.tensor([0]))
    again = toy.tokens(network, ["a", "near", "on", "plate"])
    assert scores[0, again].isfinite().tolist() == [True, True, True, False]
