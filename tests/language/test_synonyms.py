from collections import Counter

import pytest

from snoc.language.lexicon import Noun, ObjectNames, normalise
from snoc.language.synonyms import GROUPS, IDIOMS


def phrases(group):
    nouns = ObjectNames.of(group[0].partition("/")[0]).nouns
    return {phrase for noun in nouns for phrase in noun}


def test_no_phrase_is_in_two_groups():
    counts = Counter(phrase for group in GROUPS for phrase in phrases(group))
    assert [phrase for phrase, count in counts.items() if count > 1] == []


def test_phrases_are_written_as_tokens_are():
    listed = [*IDIOMS, *(phrase for group in GROUPS for phrase in phrases(group))]
    assert [phrase for phrase in listed if normalise(phrase) != phrase] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("couch", [("couch", "couches"), ("sofa", "sofas")]),
        ("Sofas", [("sofa", "sofas"), ("couch", "couches")]),
        ("bus", [("bus", "buses"), ("bus", "busses")]),
        ("skis", [("pair of skis", "skis")]),
        ("okapi", [("okapi", "okapis")]),
    ],
)
def test_an_objects_own_noun_comes_before_its_synonyms(name, expected):
    assert ObjectNames.of(name).nouns == tuple(Noun(*noun) for noun in expected)
