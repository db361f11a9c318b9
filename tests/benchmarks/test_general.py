import pytest

from benchmarks.general.chair import chair, mentioned
from benchmarks.general.faults import ends_mid_phrase, repeats_itself
from benchmarks.general.sets import names_any
from benchmarks.general.speed import timed
from benchmarks.general.style import STYLE, in_style


@pytest.mark.parametrize(
    ("caption", "named"),
    [
        ("Two Geese on a pond.", True),
        ("a goose's nest", True),
        ("a sea-lion", True),
        ("a mongoose", False),
        ("a lion by the sea", False),
    ],
)
def test_a_thing_is_named_by_whole_words(caption, named):
    assert names_any(caption, ["goose", "sea lion"]) == named


@pytest.mark.parametrize(
    ("caption", "classes"),
    [
        ("Two women and their puppies on a sofa.", ["person", "dog", "couch"]),
        ("a hot dog and a teddy bear", ["hot dog", "teddy bear"]),
        ("a baby elephant near a passenger train", ["elephant", "train"]),
        ("a toilet with its seat up", ["toilet"]),
    ],
)
def test_chair_reads_synonyms_as_their_class(caption, classes):
    assert mentioned(caption) == classes


def test_chair_counts_captions_and_mentions():
    captions = {"a": "a man with a dog and a kite", "b": "a cat", "c": "a sunset", "d": "a bus"}
    boxed = {"a": {"person"}, "b": {"cat", "bed"}, "c": set(), "d": {"bus"}}
    assert chair(captions, boxed) == {"CHAIR by caption": 25, "CHAIR by mention": 40}


@pytest.mark.parametrize(
    ("caption", "unfinished", "repeating"),
    [
        ("A bus with its lights on.", False, False),
        ("a man in a hat and a woman in a coat", False, False),
        ("a dog sitting next to a", True, False),
        ("A plate of rice, beans,", True, False),
        ("", True, False),
        ("a dog and a dog", False, True),
        ("a red bus next to the red bus", False, True),
    ],
)
def test_faults_of_a_sentence(caption, unfinished, repeating):
    assert (ends_mid_phrase(caption), repeats_itself(caption)) == (unfinished, repeating)


def test_the_style_needs_its_capitals_and_punctuation():
    styled = in_style("a man on\na horse. ")
    assert styled == "Pictured: A man on a horse (Staff Photo)."
    assert STYLE.fullmatch(styled)
    assert not STYLE.fullmatch(styled.lower())


def test_a_timed_command_must_finish_every_photo(tmp_path):
    (file := tmp_path / "one.json").write_text("1")
    assert len(timed(["json.tool"], [file], tmp_path).done) == 1
    with pytest.raises(SystemExit, match="failed, after 0 of 1 photos"):
        timed(["json.tool"], [tmp_path / "missing.json"], tmp_path)
