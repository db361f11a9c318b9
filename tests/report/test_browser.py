"""The page as Chromium shows it."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from snoc.decoding.results import Word
from snoc.language.lexicon import Lexicon, Noun, ObjectNames
from tests.report.runs import AUGMENTATION, TEST, Case, finished_run, page_of
from tests.toy import APPLE, BUS

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

BOTH = {"snoc": "switchable", "fdm": "updown"}
MARKUP = """</script><img src=x onerror="document.title='ran'"><u>&amp;'{{ 1 }}<!--"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report, and afterwards checks that it raised no error and fetched nothing."""
    tab, path, faults = browser.new_page(), tmp_path / "index.html", []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("request", lambda r: r.url.startswith((path.as_uri(), "data:")) or faults.append(r.url))

    def open_report(run):
        tab.goto(page_of(run, path).as_uri())
        return tab

    yield open_report
    tab.close()
    assert faults == []


def photos(tab):
    names = tab.locator(".card:visible footer").all_inner_texts()
    return sorted(name.removesuffix(".jpg") for name in names)


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def test_photos_are_filtered_by_object_outcome_and_model(show, tmp_path):
    tab = show(finished_run(tmp_path, cells=BOTH))
    assert len(photos(tab)) == len(TEST)
    for name, outcome, model, expected in [
        ("orange", "any", "any", ["crowded", "false", "ignored"]),
        ("any", "not detected", "any", ["faint", "unseen"]),
        ("bus", "in memory but not retrieved", "any", ["ignored"]),
        ("orange", "in memory but not retrieved", "any", []),
        ("bus", "in memory but not retrieved", "fdm", []),
        ("bus", "detected but not named", "fdm", ["doubtful", "ignored"]),
        ("any", "no held-out object", "any", ["plain", "unjudged"]),
    ]:
        for field, label in {"object": name, "outcome": outcome, "model": model}.items():
            tab.select_option(f"[name={field}]", label=label)
        assert photos(tab) == expected
        assert tab.inner_text("output") == f"{len(expected)} of this page's 9 photos"


def test_a_count_of_the_causes_leads_to_its_photos(show, tmp_path):
    tab = show(finished_run(tmp_path))
    assert texts(tab.locator("#causes-snoc tfoot .count")) == ["2", "2", "2", "1", "1"]
    tab.click("#causes-snoc tfoot [data-outcome=left_out_of_memory]")
    assert photos(tab) == ["crowded", "doubtful"]


def test_more_photos_come_on_request(show, tmp_path):
    tab = show(finished_run(tmp_path, [Case(f"{n}", [APPLE], ["an apple"]) for n in range(30)]))
    assert len(photos(tab)) == 24
    tab.click("#more")
    assert len(photos(tab)) == 30
    assert tab.is_hidden("#more")


def test_a_retrieved_word_shows_its_slot_its_proxy_and_its_box(show, tmp_path):
    card = show(finished_run(tmp_path)).locator(".card", has_text="named.jpg")
    assert texts(card.locator(".caption > span")) == ["a", "bus1 via truck"]
    assert texts(card.locator(".memory .slot")) == ["1 bus → truck 0.99"]
    assert texts(card.locator(".references li")) == ["a bus"]

    card.locator(".retrieved").hover()
    box, photo = card.locator(".box.lit").bounding_box(), card.locator("img").bounding_box()
    left, top = (box["x"] - photo["x"]) / photo["width"], (box["y"] - photo["y"]) / photo["height"]
    size = box["width"] / photo["width"], box["height"] / photo["height"]
    assert (left, top, *size) == pytest.approx((0.25, 0.5, 0.5, 0.5), abs=0.01)
    assert card.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 40


def test_scores_proxies_confusions_and_sentences_are_shown(show, tmp_path):
    tab = show(finished_run(tmp_path, cells=BOTH))
    assert texts(tab.locator("#f1 b")) == ["41.7", "41.7", "68.6"]
    bus = tab.locator("#likeness tbody tr").first
    assert texts(bus.locator("figcaption")) == ["truck 100%", "truck 75%", "cup 25%"]
    assert bus.locator("img").count() == 6
    assert texts(tab.locator("del, ins")) == ["truck", "red bus"]


def test_captions_object_names_and_file_names_stay_text(show, tmp_path):
    words = [Word(MARKUP, 0.5), Word(MARKUP, 0.5, 0, (0, 0, 1, 1), MARKUP)]
    run = finished_run(tmp_path, [Case("one", [BUS], ["a bus", MARKUP], words)], cells=BOTH)
    vocabulary = run.dataset.vocabulary
    renamed = [(f"{MARKUP} {names.name}", names.nouns) for names in vocabulary.lexicon.objects]
    lexicon = Lexicon([ObjectNames(name, (*nouns, Noun(name, name))) for name, nouns in renamed])
    sentence = dict.fromkeys(["object", "before", "after", "how"], MARKUP)
    summary = {"pairs": {MARKUP: 1}, "sentences": {MARKUP: 1}}
    tab = show(
        replace(
            run,
            dataset=replace(run.dataset, vocabulary=replace(vocabulary, lexicon=lexicon)),
            photos=[replace(photo, name=MARKUP) for photo in run.photos],
            augmentation=AUGMENTATION._replace(summary=summary, sentences=[sentence]),
        )
    )
    assert tab.title() == "snoc report"
    assert tab.locator("u, img[onerror]").count() == 0
    assert tab.locator("script").count() == 1
    for place in [".caption > span", ".card footer", ".references li:last-child", ".before"]:
        assert texts(tab.locator(place))[0] == MARKUP
    assert texts(tab.locator("#causes-snoc tbody th"))[0] == f"{MARKUP} bus"
    tab.select_option("[name=object]", label=f"{MARKUP} bus")
    assert tab.inner_text("output") == "1 of this page's 1 photos"
