from copy import deepcopy

import pytest

from snoc.decoding.captions import decode
from snoc.decoding.params import DecodeParams
from tests import toy
from tests.toy import CUP, TRUCK


def test_a_retrieved_word_has_its_own_slots_probability_and_not_the_whole_switchs():
    network = deepcopy(toy.network())
    network.cell.switch.addressing.to_query.weight.data.zero_()  # No slot is preferred,
    network.cell.switch.to_switch.bias.data += 100  # and no word has a chance.
    network.cell.switch.to_plural.bias.data -= 100
    [caption] = decode(network, toy.scenes([[TRUCK, CUP]]), DecodeParams(beam=1))
    assert caption.words[0].probability == pytest.approx(0.5)
