import pytest

from snoc.fdm.graphs.cutting import Place, places_in, refitted
from snoc.fdm.graphs.parser import parse

ODD = {"tracks", "station", "pulling", "steam", "rusty", "conductor", "platform"}
PLACES = [Place("on", "city street"), Place("down", "road")]


def is_odd(phrase):
    return not ODD.isdisjoint(phrase.split())


@pytest.mark.parametrize(("before", "after"), [
    ("a bus parked next to a tree", "a bus parked next to a tree"),
    ("a bus traveling down the tracks", "a bus traveling down a road"),
    ("a bus is stopped at a station", "a bus is stopped on a city street"),
    ("a bus pulling into a town", "a bus on a city street"),
    ("a bus blowing steam", "a bus on a city street"),
    ("a bus on a street near a station", "a bus on a street"),
    ("a bus near a rusty fence and a platform", "a bus near a fence"),
    ("a bus beside a station wall", "a bus beside a wall"),
    ("a man drives a bus while a conductor waves", "a man drives a bus on a city street"),
    ("a conductor next to a bus", ""),
])  # fmt: skip
def test_what_is_odd_gives_way_to_a_place(writer, before, after):
    assert writer.write([refitted(parse(before), is_odd, PLACES)]) == [after]


def test_a_sound_node_keeps_its_attributes(writer):
    graph = refitted(parse("a rusty bus near a rusty fence"), is_odd, PLACES, sound=[0])
    assert writer.write([graph]) == ["a rusty bus near a fence"]


def test_without_a_place_the_sentence_ends_early(writer):
    assert writer.write([refitted(parse("a red bus on the tracks"), is_odd, [])]) == ["a red bus"]


def test_a_place_says_where_and_has_an_article():
    graph = parse("a man with a dog walking down a city street at night")
    assert list(places_in(graph)) == [Place("down", "city street")]
