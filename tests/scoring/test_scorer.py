import json

import pytest

from snoc.language.lexicon import Lexicon
from snoc.runtime.errors import SnocError
from snoc.scoring.params import HELD_OUT, ScoreParams
from snoc.scoring.scorer import Scorer

REFERENCES = {
    1: ["A red bus.", "Traffic on a street."],
    2: ["Two buses parked."],
    3: ["A zebra near a bus."],
    4: ["A dog on grass."],
    5: ["A man eats a hot dog."],
}
RESULTS = {
    1: "a bus next to a bus",
    2: "two trucks parked",
    3: "a zebra",
    4: "a dog with a pizza and a bus",
    5: "a man with a phone and a cell phone",
}
F1_ONLY = ScoreParams(metrics=["f1"])


def summary(params=F1_ONLY, novel=("bus", "zebra", "pizza"), references=REFERENCES, **options):
    [scores] = Scorer(params, novel, **options).score(references, RESULTS)
    return json.loads(json.dumps(scores.summary(), allow_nan=False))


def test_published_scores_to_six_digits_under_a_german_locale(published, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE")
    [scores] = Scorer(ScoreParams(), HELD_OUT).score(*published)
    expected = {
        "bleu_1": 57.9400,
        "bleu_2": 40.4391,
        "bleu_3": 27.8536,
        "bleu_4": 19.0829,
        "meteor": 19.5255,
        "rouge_l": 39.6253,
        "cider": 59.9791,
    }
    found = scores.summary()
    assert {name: round(found[name], 4) for name in expected} == expected
    for name in expected:
        low, high = found["intervals"][name]
        assert found[name] - 5 < low < found[name] < high < found[name] + 5
    each = [
        scores.only(id for id, named in zip(scores.ids, positive, strict=True) if named).summary()
        for positive in scores.novel.positive.T
    ]
    assert found["novel"]["meteor_by_object"] == pytest.approx(sum(s["meteor"] for s in each) / 8)


def test_f1_of_each_object_and_their_mean():
    found = summary(seen=["dog"])
    assert found["objects"] == {
        "bus": pytest.approx(
            {"f1": 40, "precision": 50, "recall": 100 / 3, "positives": 3, "predicted": 2}
        ),
        "zebra": {"f1": 100, "precision": 100, "recall": 100, "positives": 1, "predicted": 1},
        "pizza": {"f1": None, "precision": 0, "recall": None, "positives": 0, "predicted": 1},
    }
    assert (found["f1"], found["seen_f1"]) == (70, 100)
    assert (found["novel"], found["seen"]) == ({"photos": 3}, {"photos": 2})


def test_the_protocol_decides_the_positives():
    found = summary(ScoreParams(metrics=["f1"], protocol="dcc"))
    assert (found["objects"]["bus"]["f1"], found["novel"]["photos"]) == (50, 2)


def test_repeats_are_found_among_all_classes():
    assert summary()["repeats"] == 20
    assert summary(classes=Lexicon.of(["cell phone", "bus"]))["repeats"] == 40


def test_undefined_scores_are_none():
    params = ScoreParams(metrics=["f1", "bleu", "rouge_l", "cider"])
    found = summary(params, novel=[])
    assert found["f1"] is found["intervals"]["f1"] is None
    assert {name for name, score in found["novel"].items() if score is not None} == {"photos"}
    assert found["seen"]["cider"] == found["cider"] > 0
    assert "meteor" not in found

    single = summary(params, novel=["zebra"])["novel"]
    assert (single["photos"], single["cider"]) == (1, None)
    assert single["rouge_l"] == pytest.approx(53.0435, abs=1e-4)  # precision 1, recall 2/5


def test_a_part_scores_as_it_would_alone(caplog):
    scorer = Scorer(ScoreParams(metrics=["f1", "bleu", "cider"]), ["bus"])
    [whole] = scorer.score(REFERENCES, RESULTS)
    assert not caplog.text
    [part] = scorer.score(REFERENCES, {id: RESULTS[id] for id in (1, 2, 3)})
    assert "cover 3 of the 5 photos" in caplog.text
    assert whole.only([3, "2", 1, 99]).summary() == part.summary()
    assert whole.summary()["novel"]["cider"] == part.summary()["cider"]
    assert whole.only([]).summary()["cider"] is None


def test_order_and_spacing_change_neither_signature_nor_interval():
    backwards = dict(reversed(REFERENCES.items())) | {4: ["A dog  on grass.\n"]}
    assert summary(references=backwards) == summary()


def test_the_signature_changes_with_what_makes_scores_incomparable():
    signatures = [
        summary()["signature"],
        summary(ScoreParams(metrics=["f1"], protocol="dnoc"))["signature"],
        summary(novel=["bus", "zebra", "dog"])["signature"],
        summary(references=REFERENCES | {4: ["A dog on sand."]})["signature"],
    ]
    assert len(set(signatures)) == 4
    assert signatures[0].startswith("protocol:snoc|photos:5|split:")


def test_a_paired_test_tells_a_lead_from_a_tie():
    references = {id: ["a bus" if id % 2 else "a car"] for id in range(100)}
    perfect = {id: sentences[0] for id, sentences in references.items()}
    always = dict.fromkeys(references, "a bus")
    good, same, poor = Scorer(F1_ONLY, ["bus"]).score(references, perfect, perfect, always)
    assert good.against(same)["f1"] == {"other": 100, "difference": 0, "interval": [0, 0], "p": 1}
    lead = good.against(poor)["f1"]
    assert (lead["difference"], lead["p"]) == pytest.approx((100 / 3, 1 / 1001))
    with pytest.raises(SnocError, match="cannot be paired"):
        good.against(poor.only(range(50)))


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ([RESULTS | {77: "a bus"}], "no reference caption: 77"),
        ([RESULTS, {1: "a bus"}], "in only one set of results: 2, 3, 4, 5"),
    ],
)
def test_a_stray_id_is_named(results, message):
    with pytest.raises(SnocError, match=message):
        Scorer(F1_ONLY).score(REFERENCES, *results)


@pytest.mark.parametrize(
    ("reference", "result"),
    [("a", "a " * 100_000), ("a " * 100_000, "a")],
    ids=["result", "reference"],
)
def test_a_caption_that_would_exhaust_meteor_is_refused(reference, result):
    with pytest.raises(SnocError, match="photo 7 has 200,000 characters, and the limit is 5,000"):
        Scorer(ScoreParams()).score({7: [reference]}, {7: result})
