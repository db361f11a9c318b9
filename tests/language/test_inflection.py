import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snoc.language.inflection import article, countable, mend_articles, plural

seeded = settings(derandomize=True, database=None, deadline=None)

PLURALS = {
    "zebra": "zebras",
    "banana": "bananas",
    "bus": "buses",
    "couch": "couches",
    "wine glass": "wine glasses",
    "knife": "knives",
    "potato": "potatoes",
    "puppy": "puppies",
    "person": "people",
    "child": "children",
    "snowman": "snowmen",
    "computer mouse": "computer mice",
    "sheep": "sheep",
    "ski": "skis",
    "taxi": "taxis",
    "menu": "menus",
    "canvas": "canvases",
    "iris": "irises",
    "lens": "lenses",
    "thermos": "thermoses",
    "rhinoceros": "rhinoceroses",
    "specimen": "specimens",
    "t-shirt": "t-shirts",
    "éclair": "éclairs",
    "8 ball": "8 balls",
    "747": "747s",
    "boeing 747": "boeing 747s",
    "cup of noodles": "cups of noodles",
    "glass of wine": "glasses of wine",
    "Puppy": "Puppies",
    "TV": "TVs",
    "iPhone": "iPhones",
}


@pytest.mark.parametrize(("one", "many"), PLURALS.items())
def test_plural(one, many):
    assert plural(one) == many


@pytest.mark.parametrize("name", [*PLURALS.values(), "scissors", "jeans", "pizzas"])
def test_a_plural_stays_as_it_is(name):
    assert plural(name) == name


@pytest.mark.parametrize(
    ("name", "after_a"),
    [
        ("mugs", "mug"),
        ("robot vacuums", "robot vacuum"),
        ("wine glasses", "wine glass"),
        ("Éclair boxes", "Éclair box"),
        ("hoodies", "hoodie"),
        ("bottles of water", "bottle of water"),
        ("reading glasses", "pair of reading glasses"),
        ("glasses", "pair of glasses"),
        ("ski goggles", "pair of ski goggles"),
        *((name, name) for name in ("bus", "lens", "sheep", "cup of noodles", "AirPods", "747s")),
    ],
)
def test_what_follows_an_article(name, after_a):
    assert countable(name) == after_a


@pytest.mark.parametrize(
    "phrase",
    [
        *("a zebra", "an orange", "an Apple", "an umbrella", "a unicycle", "a ewe", "an hour"),
        *("a horse", "a one way sign", "an éclair", "an Île", "a señor", "a fly", "a sky"),
        *("an SUV", "an suv", "an rv", "an lcd screen", "a tv", "a usb stick", "an mp3 player"),
        *("an x ray", "an xbox", "a xylophone", "a u turn", "a st bernard"),
        *("an 8 ball", "an 80s car", "an 11 year old", "an 18-wheeler", "an 18000 ton ship"),
        *("a 747", "a 110 camera", "a 1 way sign", "a 3d printer", "a ?"),
        *("an Xbox", "a LEGO set", "a SIM card", "an LED", "an MRI", "an RFID tag", "a UFO"),
    ],
)
def test_article(phrase):
    expected, word = phrase.split(" ", 1)
    assert article(word) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["a", "orange", "on", "an", "table"], ["an", "orange", "on", "a", "table"]),
        (["an", "hot dog"], ["a", "hot dog"]),
        (["the", "letter", "a"], ["the", "letter", "a"]),
        ([], []),
    ],
)
def test_articles_agree_with_the_next_word(before, after):
    assert mend_articles(before) == after


@seeded
@given(st.sampled_from(sorted(PLURALS)), st.text("abcdeÉXYZ", min_size=3, max_size=8))
def test_a_word_in_front_does_not_change_the_plural(name, modifier):
    assert plural(f"{modifier} {name}") == f"{modifier} {PLURALS[name]}"


@seeded
@given(st.text(min_size=1))
def test_any_name_has_a_plural_and_an_article(name):
    assert plural(name)
    assert article(name) in ("a", "an")


@seeded
@given(st.lists(st.sampled_from(["a", "an", "apple", "bus", "hour", "8", "'s", "hot dog"])))
def test_mending_changes_only_articles_and_only_once(tokens):
    mended = mend_articles(tokens)
    assert mend_articles(mended) == mended
    assert all(a == b or {a, b} == {"a", "an"} for a, b in zip(tokens, mended, strict=True))
