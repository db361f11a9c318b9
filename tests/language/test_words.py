import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snoc.language.words import sentence, words

seeded = settings(derandomize=True, database=None, deadline=None)
typed_text = st.text(st.characters(max_codepoint=0x17F, exclude_characters="İ")) | st.text("as' ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A man rides a Horse.", ["a", "man", "rides", "a", "horse"]),
        ("  two\tcats,\r\none   dog ", ["two", "cats", "one", "dog"]),
        ("a black-and-white t_shirt", ["a", "black", "and", "white", "t", "shirt"]),
        ("the dog's bowl", ["the", "dog", "'s", "bowl"]),
        ("the DOG\u2019S bowl", ["the", "dog", "'s", "bowl"]),
        ("the dogs' bowls", ["the", "dogs", "bowls"]),
        ("a 'stop' sign", ["a", "stop", "sign"]),
        ("the letter 's'", ["the", "letter", "s"]),
        ("cafe\u0301 and caf\u00e9", ["café", "and", "café"]),
        ("a \ufb01sh\u00a0tank", ["a", "fish", "tank"]),
        ("bus 42 \U0001f68c", ["bus", "42"]),
        ("...", []),
        ("", []),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


def test_a_possessive_rejoins_its_noun():
    assert sentence(["a", "teddy bear", "'s", "hat"]) == "a teddy bear's hat"


@seeded
@given(typed_text)
def test_a_sentence_gives_back_the_words_it_was_made_of(text):
    assert words(sentence(words(text))) == words(text)


@seeded
@given(st.text())
def test_words_are_lower_case_letters_and_digits(text):
    assert all(word == "'s" or (word.isalnum() and word == word.lower()) for word in words(text))


@seeded
@given(typed_text, typed_text, st.sampled_from([" ", "\n", ", ", " - "]))
def test_words_do_not_cross_a_separator(left, right, separator):
    assert words(left + separator + right) == words(left) + words(right)
