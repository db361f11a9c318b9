import json
import random
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from snoc.captioner.shipped import model_folder
from snoc.runtime.errors import SnocError
from tests.captioner.test_captioner import snoc
from tests.serve.conftest import BLUE, RED, files, png, running, save

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("serve")]
expect.set_options(timeout=30_000)

MARKUP = """</script><img src=x onerror="document.title='ran'"> {{ 1 }}"""
CONTRAST = Path(__file__).parent.parent / "report/contrast.js"


def shown(tab):
    return tab.locator("#list > *").evaluate_all("cards => cards.map(card => card.ariaLabel)")


def visit(tab, server, view=""):
    server.settled(900)
    tab.goto("about:blank")
    tab.goto(f"{server.url}/#{view}")
    expect(tab.locator("#work")).to_have_text("Up to date")


def test_a_pile_is_named_corrected_and_edited_by_keyboard(start, pile, tab, tmp_path):
    visit(tab, server := start(pile))
    assert shown(tab) == ["A group of 4", "A group of 3"]
    for key in ("ArrowRight", "Tab", "Tab", "Tab", "Space", "Tab", "Space", "Tab", "Space", "Tab"):
        tab.keyboard.press(key)
    tab.keyboard.type("Max\n")
    expect(tab.get_by_role("status")).to_contain_text("Taught Max from 1 photo.")
    expect(tab.get_by_label("A group of 3")).to_be_focused()
    tab.keyboard.type("\nBella\n")
    expect(tab.get_by_text("No group is left")).to_be_visible()

    visit(tab, server, "names/Max")
    assert shown(tab) == ["red40.png", "red10.png", "red5.png", "red0.png"]
    expect(tab.get_by_label("red40.png")).to_contain_text("Perhaps Max 60% chance")
    expect(tab.get_by_label("red40.png").get_by_alt_text("An example of Bella")).to_have_count(2)
    tab.keyboard.press("ArrowRight")
    for key, following in [("s", "red10.png"), ("y", "red5.png"), ("n", "red0.png")]:
        tab.keyboard.press(key)
        expect(tab.get_by_label(following)).to_be_focused()
    taught = ["Bella/red40.png", "Max/red0.png", "Max/red10.png", "counter-examples/red5.png"]
    assert [name for name in files(tmp_path / "objects") if "red" in name] == taught
    tab.keyboard.press("u")
    expect(tab.get_by_role("status")).to_have_text("Undone: red5.png is none of yours.")
    visit(tab, server, "names/Max")
    tab.keyboard.press("ArrowRight")
    tab.keyboard.type("aRex\n")
    expect(tab.get_by_role("status")).to_have_text("red5.png is Rex.")

    visit(tab, server, "captions")
    tab.get_by_label("Search").fill("REX")
    assert shown(tab) == ["red5.png"]
    tab.get_by_label("The caption of red5.png").fill("Rex asleep")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Undo my edit")).to_be_visible()
    tab.get_by_text("Text files").click()
    expect(tab.get_by_role("status")).to_contain_text("11 of 11")
    assert (pile / "red5.txt").read_text() == "Rex asleep\n"


def test_what_is_typed_and_unticked_stays_while_the_page_changes(start, pile, tab, tmp_path):
    visit(tab, start(pile))
    tab.get_by_alt_text("red40.png").click()
    tab.get_by_label("A group of 4").get_by_role("combobox").press_sequentially("Ma")
    save(tmp_path / "objects/Bella", a=png(BLUE))
    expect(tab.get_by_label("A group of 3")).to_have_count(0)
    tab.keyboard.type("x\n")
    expect(tab.get_by_role("status")).to_have_text("Taught Max from 3 photos.")


def test_a_key_answers_for_the_photo_that_it_is_on_even_if_that_has_just_lost_its_name(
    start, pile, tab, tmp_path
):
    save(tmp_path / "objects/Max", a=png(RED))
    visit(tab, start(pile), "names/Max")
    tab.keyboard.press("ArrowRight")
    save(tmp_path / "objects/counter-examples", a=png(RED, 35), b=png(RED, 11))
    expect(tab.get_by_label("red10.png")).to_have_count(0)
    expect(tab.locator("#work")).to_have_text("Up to date")
    tab.keyboard.press("n")
    expect(tab.get_by_role("status")).to_have_text("red40.png is none of yours.")


def test_a_doubted_name_comes_first_and_reaches_the_caption_once_it_is_confirmed(
    start, pile, tab, tmp_path
):
    save(tmp_path / "objects/Max", a=png(RED))
    server = start(save(pile, far=png(RED, 54), stranger=png((200, 59, 0))))
    visit(tab, server, "names/Max")
    assert "stranger.png" not in shown(tab)
    expect(tab.locator("#list p").first).to_have_text(
        "Might be Max 30% chance, too low for its caption"
    )
    assert "Max" not in server.settled()["photos"]["far"]["caption"]
    tab.get_by_label("far.png").get_by_text("Right").click()
    expect(tab.get_by_role("status")).to_have_text("far.png is Max.")
    assert "Max" in server.settled()["photos"]["far"]["caption"]


def test_text_stays_text_and_legible_and_fits_a_phone(start, pile, tab, tmp_path):
    (pile / "red5.png").rename(pile / "<img src=x>.png")
    server, name = start(pile), MARKUP + "W" * 40
    red = server.settled()["photos"]["red0"]["sha256"]
    server.page("teach", photos=[red], name=name, label=MARKUP)
    server.page("edit", photo=red, text=MARKUP)
    save(*(tmp_path / "objects").iterdir(), **{f"more{n}": png(RED, n) for n in range(11, 17)})
    visit(tab, server)
    tab.set_viewport_size({"width": 390, "height": 800})
    for link in ("Groups", "Captions", "Names", name):
        tab.get_by_role("link", name=link).click()
        expect(tab.locator("h1")).to_contain_text("Who" if link == "Groups" else link)
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        assert (tab.title(), tab.locator("img[src=x]").count()) == ("snoc", 0)
        for scheme in ("light", "dark"):
            tab.emulate_media(color_scheme=scheme)
            assert [pair for pair in tab.evaluate(CONTRAST.read_text()) if pair[0] < 4.5] == []


@pytest.fixture
def gallery(by_colour, model, pile, tmp_path):
    save(tmp_path / "objects/Max", a=png(RED))
    (save(tmp_path / "objects/Bo", a=png(BLUE)) / "object.yaml").write_text("name: <b>Bo</b>")
    save(pile, green2=png((0, 190, 0)))
    options = "--model", model, "--objects", tmp_path / "objects"
    return "caption", pile, *options, "--gallery", tmp_path / "gallery.html"


def test_a_gallery_has_the_same_views_with_weak_names_first_then_photos_without_one(gallery, tab):
    snoc(*gallery)
    tab.goto(gallery[-1].as_uri())
    order = shown(tab)
    assert (order[:2], order[-1], len(order)) == (["red40.png", "green.png"], "red0.png", 12)
    expect(tab.locator(".lead")).to_contain_text("Photos without a name follow, since")
    tab.get_by_role("link", name="Groups").click()
    expect(tab.get_by_label("A group of 2")).to_be_visible()
    tab.get_by_role("link", name="Names").click()
    tab.get_by_role("link", name="Max").click()
    expect(tab.get_by_label("red40.png")).to_contain_text("Next best: <b>Bo</b>")
    assert tab.locator("main img:not([src^='data:image/webp']), main input, .answers").count() == 0


def test_only_a_gallery_is_overwritten(gallery):
    assert [snoc(*gallery).exit_code for _ in range(2)] == [0, 0]
    gallery[-1].write_text("<p>my own page")
    with pytest.raises(SnocError, match="it is no gallery"):
        snoc(*gallery)
    assert gallery[-1].read_text() == "<p>my own page"


@pytest.mark.hub
@pytest.mark.slow
def test_from_a_flat_folder_of_real_photos_to_the_same_names_everywhere(shared, tab, tmp_path):
    kinds = ["backpack", "cat", "colorful_sneaker", "dog2", "dog8", "duck_toy", "teapot", "vase"]
    photos = sorted((shared / "own-objects/dreambooth").glob("*/*/*.jpg"))
    sources = [photo for photo in photos if photo.parent.name in kinds]
    random.Random(0).shuffle(sources)
    truth = {f"{at}.jpg": source.parent.name for at, source in enumerate(sources)}
    pile, objects, small = save(tmp_path / "pile"), tmp_path / "objects", model_folder("small")
    for file, source in zip(truth, sources, strict=True):
        shutil.copy(source, pile / file)

    def in_the_page(server):
        """For each name, what its photos' cards say."""
        found = {}
        for name in things:
            visit(tab, server, f"names/{name}")
            found[name] = dict(
                zip(shown(tab), tab.locator("#list p").all_inner_texts(), strict=True)
            )
        return found

    things = {}
    with running(pile, objects, small) as server:
        visit(tab, server)
        for name in ("Alfa", "Bravo", "Charlie"):
            group = tab.locator("#list > *").first
            tiles = [tile.get_attribute("alt") for tile in group.locator("img").all()]
            [things[name]] = {truth[file] for file in tiles}
            if name == "Alfa":
                group.get_by_alt_text(follower := tiles[0], exact=True).click()  # is unticked
            group.get_by_role("combobox").click()  # the first of three actions
            tab.keyboard.type(name)
            tab.keyboard.press("Enter")
            expect(tab.get_by_role("status")).to_contain_text(f"Taught {name}")
        wrong = next(file for file in truth if truth[file] not in things.values())
        tab.get_by_role("link", name="Captions").click()
        tab.get_by_label("Search").fill(wrong)
        tab.get_by_alt_text(wrong, exact=True).click()
        tab.locator("dialog").get_by_role("button", name="Charlie").click()  # a slip
        expect(tab.get_by_role("status")).to_have_text(f"{wrong} is Charlie.")
        before = in_the_page(server)
        assert re.match("(Almost surely|Probably) Alfa", before["Alfa"][follower])
        assert [f for n in things for f in before[n] if truth[f] != things[n]] == [wrong]

        tab.get_by_label(wrong, exact=True).get_by_text("None of mine").click()
        expect(tab.get_by_role("status")).to_have_text(f"{wrong} is none of yours.")
        assert wrong not in in_the_page(server)["Charlie"]
        tab.locator("#undo").click()
        expect(tab.get_by_role("status")).to_contain_text("Undone")
        assert in_the_page(server) == before
    with running(pile, objects, small) as server:
        assert in_the_page(server) == before

    lines = snoc("caption", pile, "--model", small, "--objects", objects, "--json").stdout
    said = {
        Path(each["file"]).name: each["caption"] for each in map(json.loads, lines.splitlines())
    }
    for name, cards in before.items():
        named = {
            file for file, verdict in cards.items() if not re.search("too (low|unlike)", verdict)
        }
        assert {file for file in said if name in said[file]} == named
    assert files(pile) == sorted(truth)
