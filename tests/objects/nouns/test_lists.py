import pytest

from snoc import SnocError
from snoc.objects.nouns.lists import read_phrases


def read(tmp_path, content):
    path = tmp_path / "nouns.txt"
    path.write_bytes(content.encode())
    return read_phrases(path)


@pytest.mark.parametrize(
    "content",
    [
        "torque wrench\ncafé table\n",
        "\ufefftorque wrench\r\ncafé table",
        "\n  torque   wrench\t\n\n\ncafe\u0301\u00a0table\n",
        "# Tools\ntorque wrench  # the long one\n#Furniture\ncafé table\n",
        "- torque wrench\n* café table\n",
        "\u2022\ttorque wrench\n\u2022\tcafé table\n",
        "1. torque wrench\n2) café table\n",
        "a torque wrench\nthe café table\n",
        '"torque wrench",\n"café table",\n',
        "torque wrench;;\ncafé table;;\n;;\n",
    ],
)
def test_a_list_as_people_type_and_save_it_reads_as_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == [("torque wrench",) * 2, ("café table",) * 2]


@pytest.mark.parametrize("noun", ["#2 pencil", "3.5 mm jack", "A frame", "1,000 piece puzzle"])
def test_a_noun_keeps_its_signs_and_capitals(tmp_path, noun):
    assert read(tmp_path, noun) == [(noun, noun)]


def test_finer_phrases_follow_their_noun(tmp_path):
    assert read(tmp_path, "snake | cobra|viper |\nmug") == [
        ("snake", "snake"),
        ("cobra", "snake"),
        ("viper", "snake"),
        ("mug", "mug"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing yet\n\n", "lists no nouns"),
        ("mug, cup, jar", "'mug, cup, jar' in .*nouns.txt has a comma"),
        ("12\tmug", "a tab"),
        ("mug\n???", "no letter or digit"),
        ("these are the things that we sell in our shop on the corner", "more than 10 words"),
        ("Galaxy S24\nGalaxy S24+", "differ only in signs"),
    ],
)
def test_what_is_not_a_list_of_nouns_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(SnocError, match=message):
        read(tmp_path, content)


def test_a_list_that_would_take_hours_is_refused(tmp_path):
    with pytest.raises(SnocError, match="20,001 nouns and phrases, and the most is 20,000"):
        read(tmp_path, "\n".join(f"part {number}" for number in range(20_001)))
