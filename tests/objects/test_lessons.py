from pathlib import Path

import pytest

from snoc.language.names import Name
from snoc.objects.folders import split_examples
from snoc.objects.lessons import Lessons
from snoc.runtime.errors import SnocError
from tests.objects.squares import red_examples, save


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"name: AC/DC mug\n", ("AC/DC mug", None, False)),
        (b"kind: dog\nproper: yes\n", ("max", "dog", True)),
        (b"name: 007\n", ("007", None, False)),
        (b"", ("max", None, False)),
        ("name: Zoë\r\n".encode("utf-8-sig"), ("Zoë", None, False)),
        ("name: Zoë\r\n".encode("utf-16"), ("Zoë", None, False)),
    ],
)
def test_a_file_in_an_objects_folder_says_more_of_its_name(content, name, tmp_path):
    (save(tmp_path / "max", red_examples()) / "object.yaml").write_bytes(content)
    assert list(Lessons.of(tmp_path).objects) == [name]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"knid: dog", "knid: Extra inputs"),
        (b"proper: maybe", "proper: Input should be a valid boolean"),
        (b"Max", "It may have the lines `name: Max`"),
        (b"name: [", "is not valid YAML"),
        ("name: Zoë".encode("cp1252"), "is not valid YAML"),
    ],
)
def test_a_mistake_in_that_file_is_named(content, message, tmp_path):
    (save(tmp_path / "max", red_examples()) / "object.yaml").write_bytes(content)
    with pytest.raises(SnocError, match=f"(?s)object.yaml.*{message}"):
        Lessons.of(tmp_path)


def test_a_name_in_other_capitals_is_the_same_object_and_no_rival_of_it():
    lessons = Lessons.of({"Max": "1.jpg"}).including([(Name("max", "dog"), "2.jpg")])
    assert lessons.objects == {Name("Max", "dog"): [Path("1.jpg"), Path("2.jpg")]}


def test_counter_examples_are_no_object_and_no_donors(tmp_path):
    save(tmp_path / "Counter examples", red_examples()[:1])
    with pytest.raises(SnocError, match="has only counter-examples"):
        Lessons.of(tmp_path)
    save(tmp_path / "mug", red_examples()[1:])
    lessons = Lessons.of(tmp_path)
    assert ([name.text for name in lessons.objects], len(lessons.counter)) == (["mug"], 1)
    teaching = split_examples(tmp_path, 0, False).teaching
    assert sorted(photo.name for photo in teaching) == ["mug/0.png", "mug/1.png"]
