import json
from collections import Counter

import pytest

from snoc.language.lexicon import Lexicon
from snoc.language.naming import naming
from snoc.runtime.errors import SnocError
from snoc.scoring.params import HELD_OUT
from snoc.scoring.references import ReferenceFile
from snoc.store.files import read_lines

PROTOCOLS = ["snoc", "dcc", "dcc-split", "dnoc"]


@pytest.mark.parametrize(
    ("name", "text", "counted_by"),
    [
        ("bus", "A red Bus.", PROTOCOLS),
        ("bus", "two buses", ["snoc", "dcc-split"]),
        ("bus", "two busses", ["snoc", "dcc", "dcc-split"]),
        ("bus", "a busy street", []),
        ("couch", "a sofa", ["snoc", "dcc", "dcc-split"]),
        ("sofa", "a couch", PROTOCOLS),
        ("racket", "a tennis racquet", ["snoc", "dcc"]),
        ("tennis racket", "his racket", PROTOCOLS),
        ("zebra", "a half-zebra", ["snoc", "dnoc"]),
        ("dog", "a hot dog", ["dcc", "dcc-split", "dnoc"]),
        ("stop sign", "two stop signs", ["snoc", "dcc", "dcc-split"]),
        ("stop sign", "a sign at a stop", []),
        ("Café", "a café", PROTOCOLS),
        ("猫", "", []),
    ],
)
def test_what_each_protocol_counts(name, text, counted_by):
    assert [p for p in PROTOCOLS if naming(p, [name]).named(text) == {name}] == counted_by


def test_a_longer_class_name_hides_an_object():
    assert naming("snoc", ["glass"]).named("a wine glass") == {"glass"}
    assert naming("snoc", ["glass"], Lexicon.of(["wine glass"])).named("a wine glass") == set()


def test_two_names_of_one_object_are_refused():
    with pytest.raises(SnocError, match="'couch' and 'sofa' are one object"):
        naming("snoc", ["couch", "sofa"])


def test_positives_of_the_sample(shared):
    captions = ReferenceFile.read(shared / "coco-sample/captions.json").captions
    rule = naming("snoc", HELD_OUT)
    ids = read_lines(shared / "coco-sample/splits/test.txt")
    named = [set().union(*map(rule.named, captions[id])) for id in ids]
    counts = Counter(name for names in named for name in names)
    assert [counts[name] for name in HELD_OUT] == [25, 86, 37, 7, 59, 86, 39, 19]
    assert sum(map(bool, named)) == 351


def test_the_split_lists_give_the_official_novel_photos(shared):
    folder = shared / "reference/heldout-split"
    captions = ReferenceFile.read(folder / "captions_val2014.json.gz").captions
    official = json.loads((folder / "split_noc_coco.json").read_bytes())
    rule = naming("dcc-split", HELD_OUT)
    found = {}
    for split in ("val", "test"):
        ids = read_lines(folder / f"coco2014_cocoid.val_{split}.txt")
        novel = {id for id in ids if rule.named(" ".join(captions[id]))}
        found[split] = len(ids), len(official[split]), len(novel & {*official[split]}), len(novel)
    assert found == {"val": (20_252, 3018, 3016, 3017), "test": (20_252, 3024, 3021, 3021)}
