"""The page as Chromium shows it."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from snoc.datasets.dataset import Sentence
from snoc.decoding.results import Word
from snoc.fdm.pairs import Pair
from snoc.language.lexicon import Lexicon, Noun, ObjectNames
from snoc.report import page
from snoc.report.comparison import METRICS
from tests.report.runs import AUGMENTATION, TEST, THROUGH_TRUCK, Case, finished_run, page_of, twice
from tests.toy import APPLE, BUS, CUP, TRUCK

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

BOTH = {"snoc": "switchable", "fdm": "updown"}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
MARKUP = """</script><img src=x onerror="document.title='ran'"><u>&amp;'{{ 1 }}<!--"""


@pytest.fixture(scope="module")
def desktop(browser):
    return browser.new_page(permissions=["clipboard-read", "clipboard-write"])


@pytest.fixture(scope="module")
def phone(browser):
    return browser.new_page(**PHONE)


@pytest.fixture
def show(desktop):
    """Opens a report, and afterwards checks that it raised no error and fetched nothing."""
    faults, listening = [], []

    def open_report(path, query="", tab=desktop):
        for event, listener in {
            "pageerror": lambda error: faults.append(error),
            "console": lambda message: faults.append(message.text),
            "request": lambda r: r.url.startswith((path.as_uri(), "data:")) or faults.append(r.url),
        }.items():
            tab.on(event, listener)
            listening.append((tab, event, listener))
        tab.mouse.move(0, 0)
        tab.goto(path.as_uri() + query)
        return tab

    yield open_report
    for tab, event, listener in listening:
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def write(change=lambda run: run, **how):
        folder = tmp_path_factory.mktemp("report")
        return page_of(change(finished_run(folder, **how)), folder / "index.html")

    return write


@pytest.fixture(scope="module")
def small(report):
    return report(cells=BOTH)


@pytest.fixture(scope="module")
def large(report):
    """Photo 7 is "number n7". Of the buses, snoc misses every tenth and fdm every second."""

    def case(n):
        said = [f"a {'truck' if n % every == 0 else 'bus'} number n{n}" for every in (10, 2)]
        return Case(f"{n}", [BUS], ["a bus"], *said)

    return report(test=[case(n) for n in range(420)], cells=BOTH)


@pytest.fixture(scope="module")
def crowded(report):
    """Has every kind of text: each score, each slot's colour, a notice and a placeholder."""

    def filled(run):
        run.photos[-1].path.unlink()
        for model in run.models:
            for part in (model.scores, model.scores["novel"], model.scores["seen"]):
                part |= dict.fromkeys(list(METRICS)[:4], 123.4)
            ends = model.scores["intervals"]
            for part in (ends, ends["novel"], ends["seen"]):
                part |= dict.fromkeys(METRICS, (111.1, 222.2))
        return replace(run, drawn=True)

    words = [replace(THROUGH_TRUCK, slot=slot) for slot in range(6)]
    return report(filled, test=[Case("six", [BUS, BUS], ["a bus"], words), *TEST], cells=BOTH)


def photos(tab):
    names = tab.locator(".card:not([hidden]) footer").all_inner_texts()
    return sorted(name.removesuffix(".jpg") for name in names)


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def choose(tab, **labels):
    for field, label in labels.items():
        tab.select_option(f"[name={field}]", label=label)


def test_the_page_opens_with_the_leader_its_margin_and_the_verdict(show, large):
    tab = show(large)
    assert texts(tab.locator(".verdict")) == ["snoc leads by more than noise in F1 (by 28.1)."]
    assert tab.locator(".verdict").bounding_box()["y"] < 300
    assert "zero-shot" in texts(tab.locator(".models dd"))[0]
    assert "made-up pairs" in texts(tab.locator(".models dd"))[1]
    # F1 is 2R / (1 + R) at a recall of 0.9 and of 0.5.
    *scores, lead = texts(tab.locator("#answer tbody td"))
    assert scores == ["94.7", "66.7"]
    assert lead.startswith("snoc leads by 28.1 (2")
    assert lead.endswith("): more than noise")


def test_models_that_say_the_same_are_level(show, report):
    tab = show(report(test=twice(TEST), cells=BOTH))
    assert texts(tab.locator(".verdict, tbody .margin")) == [
        "Neither model leads by more than noise in any score.",
        "level (0.0 to 0.0): within noise",
    ]
    assert "rest on a handful of photos" in texts(tab.locator("#answer .notice"))[0]


@pytest.mark.parametrize(
    ("model", "outcome", "wording", "expected"),
    [
        ("snoc", "named", "named, as in a reference", ["ignored", "named"]),
        ("snoc", "not_detected", "not detected", ["faint", "unseen"]),
        ("snoc", "left_out_of_memory", "detected but left out of memory", ["crowded", "doubtful"]),
        ("snoc", "not_retrieved", "in memory but not retrieved", ["ignored"]),
        ("snoc", "false_mention", "named though no reference does", ["false"]),
        (
            "fdm",
            "detected_but_not_named",
            "detected but not named",
            ["crowded", "doubtful", "ignored"],
        ),
    ],
)
def test_the_count_of_each_outcome_leads_to_its_photos(
    show, small, model, outcome, wording, expected
):
    tab = show(small)
    count = tab.locator(f"#causes-{model} tfoot [data-outcome={outcome}]")
    assert count.inner_text() == str(len(expected))
    count.click()
    assert photos(tab) == expected
    marks = texts(tab.locator(f".card .{outcome}:visible"))
    assert [mark.split(": ")[1] for mark in marks] == [wording] * len(expected)


def test_photos_are_filtered_by_object_outcome_and_model(show, small):
    tab = show(small)
    for name, outcome, model, expected in [
        ("orange", "any", "any", ["crowded", "false", "ignored"]),
        ("any", "any miss", "any", ["crowded", "doubtful", "faint", "ignored", "unseen"]),
        ("orange", "any miss", "any", ["crowded"]),
        ("bus", "in memory but not retrieved", "any", ["ignored"]),
        ("orange", "in memory but not retrieved", "any", []),
        ("bus", "in memory but not retrieved", "fdm", []),
        ("any", "no held-out object", "any", ["plain", "unjudged"]),
    ]:
        choose(tab, object=name, outcome=outcome, model=model)
        assert photos(tab) == expected
        assert tab.inner_text("output") == f"{len(expected)} of 9 photos"
        assert tab.is_visible("#empty") == (not expected)
    tab.click("#clear")
    assert len(photos(tab)) == len(TEST)
    assert "?" not in tab.url


def test_a_search_is_by_the_start_of_each_word_or_by_a_phrase(show, small):
    tab = show(small)
    for search, place, expected in [
        ("APP", "all text", ["false", "plain"]),
        ("apple", "models' captions", ["plain"]),
        ("pple", "all text", []),
        ("orange bus", "references", ["ignored"]),
        ('"two bus"', "all text", []),
        ('"two buses"', "all text", ["unseen"]),
        ("truck", "all text", ["unseen"]),  # and not the bus "via truck"
        ("faint.jpg", "file names", ["faint"]),
        ("faint.jpg", "all text", ["faint"]),
        ("apples", "all text", ["false", "plain"]),
    ]:
        tab.fill("[name=search]", search)
        choose(tab, **{"in": place})
        assert photos(tab) == expected


def test_no_held_out_object_leaves_no_object_chosen(show, small):
    tab = show(small)
    choose(tab, object="bus", outcome="no held-out object")
    assert (photos(tab), tab.input_value("[name=object]")) == (["plain", "unjudged"], "")
    assert tab.is_disabled("[name=object]")
    choose(tab, outcome="any", object="orange")
    assert photos(tab) == ["crowded", "false", "ignored"]
    assert photos(show(small, "?object=bus&outcome=none")) == ["plain", "unjudged"]


def test_a_search_finds_singulars_plurals_and_file_numbers_and_marks_each_hit(show, report):
    said = [Word("two", 0.5), Word("men", 0.5), Word("and", 0.5), THROUGH_TRUCK]
    cases = [Case("IMG_000139", [BUS], ["Ponies, and a knife"], said), Case("other", [], ["a"])]
    tab = show(report(test=cases))
    for search, hits in {
        "buses": ["bus"],
        "man pony knives": ["men", "Ponies", "knife"],
        '"men and bus"': ["men and bus"],
        "139.jpg": ["000139.jpg"],
    }.items():
        tab.fill("[name=search]", search)
        assert photos(tab) == ["IMG_000139"]
        assert tab.evaluate("[...CSS.highlights.get('hit')].map(String)") == hits
    tab.click("#clear")
    assert tab.evaluate("CSS.highlights.get('hit').size") == 0


def test_back_returns_the_keyboard_to_the_count_that_it_left(show, small):
    tab = show(small)
    count = tab.locator("#causes-fdm tfoot [data-outcome=not_detected]")
    count.press("Enter")
    expect(tab.locator("[name=outcome]")).to_be_focused()
    tab.go_back()
    expect(count).to_be_focused()
    expect(count).to_be_in_viewport()
    tab.go_forward()
    expect(tab.locator("[name=outcome]")).to_be_focused()


@pytest.mark.parametrize("caption", ["a bus", ""])
def test_show_more_takes_the_keyboard_to_the_first_new_photo(show, report, caption):
    tab = show(report(test=[Case(f"{n}", [BUS], ["a bus"], caption) for n in range(80)]))
    for first in (24, 72):
        tab.press("#more", "Enter")
        expect(tab.locator(".card").nth(first).and_(tab.locator(":focus-within"))).to_have_count(1)
        expect(tab.locator(":focus")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("most", "heading", "holds"),
    [(120, "bus 40 swaps", "every swap"), (10, "bus 10 of 40 swaps", "10 of the swaps")],
)
def test_swaps_can_all_be_seen_or_else_say_so(show, report, monkeypatch, most, heading, holds):
    monkeypatch.setattr(page, "MAX_SWAPS", most)
    many = AUGMENTATION._replace(
        summary={"pairs": {"bus": 40}, "sentences": {"reconstructed": 40}},
        pairs=[AUGMENTATION.pairs[0]._replace(donor=donor) for donor in range(40)],
    )
    tab = show(report(lambda run: replace(run, augmentation=many), cells=BOTH))
    assert texts(tab.locator("#swaps h3")) == [heading]
    assert f"This page holds {holds}" in texts(tab.locator("#swaps p"))[0]
    assert tab.locator(".swap:visible").count() == 3
    tab.press("#swaps summary", "Enter")
    assert tab.locator(".swap:visible").count() == min(most, 40)


def test_400_photos_come_on_request_and_a_search_finds_even_those_beyond(show, large):
    tab = show(large)
    assert len(photos(tab)) == 24
    assert tab.locator(".card img").count() == 400
    for card in (tab.locator(".card").nth(399), tab.locator(".card").last):
        name = card.locator("footer").text_content().removesuffix(".jpg")
        tab.fill("[name=search]", f'"n{name}"')
        assert photos(tab) == [name]
    tab.fill("[name=search]", "truck")
    choose(tab, model="snoc")
    assert tab.inner_text("output") == "42 of 420 photos"
    tab.click("#more")
    assert len(photos(tab)) == 42
    assert tab.is_hidden("#more")
    tab.reload()
    assert len(photos(tab)) == 42


def test_a_changed_filter_starts_at_its_first_result(show, large):
    tab = show(large)
    tab.click("#more")
    tab.locator("#more").scroll_into_view_if_needed()
    choose(tab, outcome="any miss")
    assert len(photos(tab)) == 24
    bar, first = (tab.locator(s).first.bounding_box() for s in ("#filters", ".card:visible"))
    assert (bar["y"], first["y"]) == pytest.approx((0, bar["height"]), abs=1)


def test_back_reload_and_a_sent_link_keep_the_filters(show, small, phone):
    tab = show(small)
    choose(tab, outcome="any miss")
    tab.locator("[name=search]").press_sequentially("orange")
    link = tab.url.removeprefix(small.as_uri())
    assert link == "?search=orange&outcome=miss#photos"
    tab.go_back()
    assert (len(photos(tab)), tab.input_value("[name=search]")) == (5, "")
    tab.go_back()
    assert len(photos(tab)) == 9
    tab.go_forward()
    tab.reload()
    assert len(photos(tab)) == 5

    other = show(small, link, phone)
    assert photos(other) == ["crowded", "ignored"]
    assert other.locator(".card:visible").first.bounding_box()["y"] < 400


def test_a_link_with_values_of_another_run_shows_every_photo(show, small):
    assert len(photos(show(small, "?object=zebra&outcome=x&in=constructor&model=y&z=1"))) == 9


def test_a_copied_caption_is_the_caption_alone(show, report):
    words = [Word("a", 0.5), THROUGH_TRUCK, Word("'s", 0.5), Word("door", 0.5)]
    tab = show(report(test=[Case("one", [BUS], ["a bus"], words)]))
    for word in ("door", "bus"):
        tab.locator(".caption").get_by_text(word).click(click_count=3)
        tab.keyboard.press("ControlOrMeta+C")
        assert tab.evaluate("navigator.clipboard.readText()").strip() == "a bus's door"


@pytest.mark.parametrize("way", ["mouse", "keyboard", "touch"])
def test_a_word_shows_its_probability_and_its_box(show, small, desktop, phone, way):
    tab = show(small, "?search=named&in=files&model=snoc", phone if way == "touch" else desktop)
    card = tab.locator(".card:visible")
    tab.focus("#clear")
    for place, key, tip, lit in [
        (".caption > span", "Tab", ["a: generated, probability 0.50"], 0),
        (".retrieved", "ArrowRight", ["bus: retrieved from slot 1, probability 0.80"], 1),
        (".slot", "Tab", [], 1),
    ]:
        part = card.locator(place).first
        if way == "keyboard":
            tab.keyboard.press(key)
        else:
            part.tap() if way == "touch" else part.hover()
        assert texts(tab.locator("#tip:visible")) == tip
        assert card.locator(".box.lit").count() == lit

    box, photo = card.locator(".box.lit").bounding_box(), card.locator("img").bounding_box()
    left, top = (box["x"] - photo["x"]) / photo["width"], (box["y"] - photo["y"]) / photo["height"]
    size = box["width"] / photo["width"], box["height"] / photo["height"]
    assert (left, top, *size) == pytest.approx((0.25, 0.5, 0.5, 0.5), abs=0.01)
    assert card.locator("img").evaluate("img => img.decode().then(() => img.naturalWidth)") == 40


def test_the_key_explains_each_sign_of_a_card(show, crowded):
    tab = show(crowded, "?search=six&in=files")
    assert texts(tab.locator(".card:visible .memory .slot")) == ["1 bus ×2 → truck 0.99"]  # noqa: RUF001
    signs = " ".join(texts(tab.locator("#key dt")))
    assert all(sign in signs for sign in ("via ", "→", "×2", "0.98"))  # noqa: RUF001


def test_scores_proxies_confusions_and_swaps_are_shown(show, small):
    tab = show(small)
    assert texts(tab.locator("#f1 b")) == ["41.7", "41.7", "68.6"]
    bus = tab.locator("#likeness tbody tr").first
    assert texts(bus.locator("figcaption")) == ["truck 100%", "truck 75%", "cup 25%"]
    assert bus.locator("img").count() == 6
    assert texts(tab.locator(".swap :is(del, ins)")) == ["truck", "red bus"]
    assert tab.locator(".swap :is(.host img, .host .box, .donor img):visible").count() == 3


def test_one_model_has_no_lead_no_swaps_and_no_choice_of_model(show, report):
    tab = show(report())
    assert texts(tab.locator(".verdict"))[0].startswith("snoc scores 41.7 in F1.")
    assert tab.locator(".margin, #swaps, [name=model]:visible").count() == 0
    choose(tab, outcome="any miss")
    assert len(photos(tab)) == 5


def test_without_a_memory_the_photos_and_their_key_speak_of_none(show, report):
    tab = show(report(test=[Case("one", [BUS, CUP], ["a bus"])], cells={"snoc": "updown"}))
    assert not {"memory", "slot", "via"} & set(tab.inner_text("#gallery").split())
    assert texts(tab.locator(".card .mark")) == ["bus: detected but not named"]
    tab.locator(".slot").first.focus()
    tab.keyboard.press("ArrowRight")
    assert texts(tab.locator(".box b:visible")) == ["cup"]


def test_without_held_out_objects_photos_are_still_searched(show, report):
    cases = [Case("one", [APPLE], ["an apple"]), Case("two", [TRUCK], ["a truck"])]
    tab = show(report(test=cases, held_out=()), "?outcome=miss")
    assert tab.locator("#causes, [name=object]:visible, [name=outcome]:visible").count() == 0
    tab.fill("[name=search]", "apple")
    assert photos(tab) == ["one"]


def test_on_a_phone_nothing_lies_beyond_the_edge(show, crowded, phone):
    tab = show(crowded, tab=phone)
    beyond = "all => all.filter(e => e.getBoundingClientRect().right > 390).map(e => e.outerHTML)"
    assert tab.locator("body *").evaluate_all(beyond) == []
    scrolling = "all => all.filter(e => e.scrollWidth > e.clientWidth).length"
    assert tab.locator(".panel").evaluate_all(scrolling) == 0
    assert tab.locator(".track").first.bounding_box()["width"] > 250


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_a_contrast_of_4_5(show, crowded, scheme):
    tab = show(crowded)
    tab.emulate_media(color_scheme=scheme)
    tab.locator(".retrieved[tabindex]").first.focus()
    # The toy memory has two slots, so the boxes' labels take the other colours here.
    tab.locator(".card .box:not(.other)").evaluate_all(
        "boxes => boxes.forEach((box, n) => box.dataset.colour = n % 6)"
    )
    measured = tab.evaluate(Path(__file__).with_name("contrast.js").read_text())
    assert {'"via truck"', "photo missing", "red bus"} <= {text for _, text in measured}
    assert [(round(ratio, 2), text) for ratio, text in measured if ratio < 4.5] == []


def test_captions_names_and_the_search_in_the_address_stay_text(show, report):
    def renamed(run):
        vocabulary = run.dataset.vocabulary
        names = [(f"{MARKUP} {own.name}", own.nouns) for own in vocabulary.lexicon.objects]
        lexicon = Lexicon([ObjectNames(name, (*nouns, Noun(name, name))) for name, nouns in names])
        vocabulary = replace(vocabulary, lexicon=lexicon)
        return replace(
            run,
            dataset=replace(run.dataset, vocabulary=vocabulary, sentences=[Sentence(0, [MARKUP])]),
            photos=[replace(photo, name=MARKUP) for photo in run.photos],
            augmentation=AUGMENTATION._replace(
                summary={"pairs": {f"{MARKUP} bus": 1}, "sentences": {MARKUP: 1}},
                sentences=[dict.fromkeys(["object", "before", "after", "how"], MARKUP)],
                pairs=[Pair(0, TRUCK, BUS, 0, [MARKUP])],
            ),
        )

    words = [Word(MARKUP, 0.5), Word(MARKUP, 0.5, 0, (0, 0, 1, 1), MARKUP)]
    path = report(renamed, test=[Case("one", [BUS], ["a bus", MARKUP], words)], cells=BOTH)
    tab = show(path, f"?{urlencode({'search': MARKUP, 'object': f'{MARKUP} bus'})}")
    assert tab.input_value("[name=search]") == MARKUP
    assert tab.input_value("[name=object]") == f"{MARKUP} bus"
    assert tab.inner_text("output") == "1 of 1 photos"
    tab.locator(".caption > span").first.focus()
    assert tab.inner_text("#tip").startswith(MARKUP)
    for place in [".caption > span", ".card footer", ".references li:last-child", ".before"]:
        assert texts(tab.locator(place))[0] == MARKUP
    assert texts(tab.locator("#causes-snoc tbody th"))[0] == f"{MARKUP} bus"
    assert tab.title() == "snoc report"
    assert tab.locator("u, img[onerror]").count() == 0
    assert tab.locator("script").count() == 1
