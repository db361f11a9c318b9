from types import SimpleNamespace

from snoc.captioner.imagenet import imagenet_scores
from tests import toy


def test_classes_that_share_a_word_count_apart(tmp_path):
    captions = {"n02012849": "a crane in a lake", "n03126707": "a truck on a street"}
    for synset in captions:
        (tmp_path / synset).mkdir()
        (tmp_path / synset / "1.jpg").touch()
    captioner = SimpleNamespace(
        vocabulary=toy.dataset().vocabulary.including(["crane", "crane"]),
        caption_all=lambda paths: (SimpleNamespace(text=captions[p.parent.name]) for p in paths),
    )
    scores = imagenet_scores(tmp_path, captioner)
    assert scores == {"novel": 50, "accuracy": 50, "classes": 2, "photos": 2}
