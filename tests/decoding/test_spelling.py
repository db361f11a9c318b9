from dataclasses import replace

import pytest

from snoc.decoding.spelling import spell
from snoc.language.names import Name
from snoc.language.vocabulary import Vocabulary
from tests import toy


def knowing(words, held_out=(), **params):
    """A toy network whose vocabulary has these words too."""
    corpus = toy.corpus()
    sentences = [*(sentence.tokens for sentence in corpus.sentences), words]
    vocabulary = Vocabulary.build(sentences, corpus.vocabulary.lexicon, held_out, min_count=1)
    network, _ = toy.train(corpus._replace(vocabulary=vocabulary), epochs=1, **params)
    return network


def with_a_cat(vocabulary):
    """As a workspace's vocabulary has it, if that cat is among its objects."""
    vocabulary = vocabulary.including(["Coffee"])
    vocabulary = replace(vocabulary, seen=[*vocabulary.seen[:-1], False])
    return vocabulary.described([Name("Coffee", proper=True)])


@pytest.mark.parametrize(("cell", "text"), [
    ("switchable", "a man near a coffee cup"),  # It would have retrieved the cat called Coffee.
    ("updown", "a man near Coffee cup"),  # It has no other way to name that cat.
])  # fmt: skip
def test_a_written_word_is_a_proper_name_only_for_a_cell_without_a_memory(cell, text):
    network, _ = toy.train(epochs=1, cell=cell)
    taught = replace(network, vocabulary=with_a_cat(network.vocabulary))
    actions = toy.tokens(network, ["a", "man", "near", "a", "coffee", "cup"])
    assert spell(actions, [0] * len(actions), taught, toy.scenes([[toy.CUP]]), 0).text == text


@pytest.mark.parametrize(("said", "text"), [
    ("a coffee that is on a desk", "Coffee is on a desk"),
    ("a coffee that is red and has a cup", "Coffee is red and has a cup"),
    ("a coffee that is red is on a desk", "Coffee that is red is on a desk"),
    ("a coffee that is red while a man is near", "Coffee is red while a man is near"),
    ("a coffee that is red and a man is near", "Coffee is red and a man is near"),
    ("a man that is near a coffee", "a man that is near Coffee"),
])  # fmt: skip
def test_a_proper_name_opens_a_statement_and_not_a_relative_clause(said, text):
    network = knowing(said.split(), cell="updown")
    taught = replace(network, vocabulary=with_a_cat(network.vocabulary))
    actions = toy.tokens(network, said.split())
    assert spell(actions, [0] * len(actions), taught, toy.scenes([[toy.CUP]]), 0).text == text


@pytest.mark.parametrize(("said", "text"), [
    ("a <0s> are on a desk", "a Nipupax is on a desk"),
    ("a red <0s> have a cup", "a red Nipupax has a cup"),
    ("<0s> are on a desk", "Nipupax are on a desk"),
    ("a few <0s> are on a desk", "a few Nipupax are on a desk"),
    ("two <0s> are on a desk", "two Nipupax are on a desk"),
    ("a cup and a <0> are on a desk", "a cup and a Nipupax are on a desk"),
])  # fmt: skip
def test_one_thing_takes_a_singular_verb_whatever_its_proxy_took(said, text):
    network = knowing(["red", "are", "have", "and", "few"], held_out=[toy.BUS])
    scenes = toy.scenes([[toy.BUS]])
    scenes.memory.labels[0, 0] = new = len(network.vocabulary.seen)
    scenes = replace(scenes, names=[{new: Name("Nipupax", "cup")}])
    tokens = [*map(str.strip, network.tokenizer.pieces), "<0>", "<0s>"]
    actions = [*map(tokens.index, said.split())]
    assert spell(actions, [0] * len(actions), network, scenes, 0).text == text
