"""Trucks stand in quarries here, and the photos that are most like a bus's show streets."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from snoc.fdm.confusion import Confusion
from snoc.fdm.graphs.params import WriterParams
from snoc.fdm.graphs.parser import parse
from snoc.fdm.graphs.training import train_writer
from snoc.fdm.params import AugmentParams
from snoc.fdm.sentences import GraphReconstruction, write_pairs
from snoc.fdm.swaps import choose_swaps
from tests import toy
from tests.toy import APPLE, BUS, PERSON, TRUCK

QUARRY, STREET, KITCHEN = np.eye(3)
TRAINING = [
    ([TRUCK], QUARRY + STREET, "a truck parked in a quarry"),
    ([TRUCK], QUARRY + STREET, "a truck near a man"),
    ([TRUCK], QUARRY + STREET, "a miner near a truck"),
    ([PERSON], STREET, "a man near a bike parked on a street"),
    ([APPLE], KITCHEN, "an apple on a plate"),
]
PHOTOS, FEATURES, TEXTS = zip(*TRAINING, ([BUS], QUARRY + STREET, None), strict=True)
GRAPHS = list(map(parse, TEXTS[:-1]))


@pytest.fixture(scope="module")
def writer():
    return train_writer(GRAPHS, TEXTS[:-1], WriterParams(hidden=8, min_steps=0), seed=0)


def written(writer, folder, neighbours):
    tokenise = toy.dataset().vocabulary.lexicon.tokenise
    sentences = [toy.Sentence(row, tokenise(text)) for row, text in enumerate(TEXTS[:-1])]
    dataset = replace(toy.dataset(), sentences=sentences, donors=[len(TRAINING)])
    table = [Confusion(BUS, {TRUCK: 1}, "")]
    params = AugmentParams(pairs=6, hosts=1, neighbours=neighbours)
    swaps = choose_swaps(table, dataset, GRAPHS, toy.regions(PHOTOS), np.array(FEATURES), params, 0)
    rewriter = GraphReconstruction(dataset, GRAPHS, writer)
    write_pairs(swaps, {swaps[0].donor: []}, rewriter, dataset, folder)
    listing, summary = (
        json.loads((folder / f"{name}.json").read_bytes()) for name in ("sentences", "summary")
    )
    return sorted(entry["after"] for entry in listing), summary


def test_a_novel_object_does_not_learn_its_look_alikes_setting(writer, tmp_path):
    sentences, summary = written(writer, tmp_path, neighbours=1)
    assert sentences == ["a bus near a man", "a bus parked on a street"]
    assert (summary["pairs"], summary["rewritten"]) == ({"bus": 6}, 50)


def test_without_neighbours_every_sentence_passes_as_it_is(writer, tmp_path):
    sentences, summary = written(writer, tmp_path, neighbours=0)
    assert sentences == ["a bus near a man", "a bus parked in a quarry", "a miner near a bus"]
    assert summary["rewritten"] == 0


def test_a_failed_sentence_is_not_replaced_by_a_source_that_makes_no_sense(tmp_path):
    stammerer = SimpleNamespace(write=lambda graphs: ["a bus bus"] * len(graphs))
    sentences, summary = written(stammerer, tmp_path, neighbours=1)
    assert sentences == ["a bus near a man"]
    assert summary["pairs"] == {"bus": 3}
