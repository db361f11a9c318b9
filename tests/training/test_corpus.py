import pytest

from snoc.datasets.dataset import Sentence
from snoc.training.corpus import warn_if_too_small


@pytest.mark.parametrize(
    ("count", "nouns", "warning"),
    [
        (200, 10, ""),
        (20, 2, "20 captions are too few to learn a language from: 0% of their words"),
        (200, 100, "200 captions are too few to learn a language from: 25% of their words"),
        (2000, 100, ""),
    ],
)
def test_too_few_captions_for_their_words_are_warned_of(count, nouns, warning, caplog):
    warn_if_too_small([Sentence(i, ["a", f"noun{i % nouns}", "on", "grass"]) for i in range(count)])
    assert "".join(caplog.messages).partition(" occur")[0] == warning
