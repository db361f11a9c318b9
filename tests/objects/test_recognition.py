"""With the real image-text model, on photos of a user's own things."""

import json
import shutil
from pathlib import Path
from random import Random

import pytest
from PIL import Image

from pipeline import recognise
from snoc.datasets.photos import InMemory, OnDisk, open_image
from snoc.extraction.cached import CachedDetector
from snoc.language.names import Name
from snoc.objects.chain import Chain
from snoc.objects.lessons import Lessons
from snoc.objects.recognition.finder import Line, Recogniser, written
from snoc.objects.recognition.learning import teach
from snoc.objects.taught import TaughtObjects
from snoc.scene.mentions import WHOLE_PHOTO, Mention, Role
from snoc.sources.demo import SETTINGS, Kind, Scene
from snoc.workspace.init import Inputs, init_workspace
from snoc.workspace.overlays import overlaid, write_params
from snoc.workspace.params import load_params
from tests.captioner.test_captioner import snoc
from tests.objects.test_chain import Fixed

pytestmark = [pytest.mark.hub, pytest.mark.xdist_group("recognition")]

FOLDERS = {"Max": "dog2", "Bo": "dog8", "Quack": "duck_toy"}
SPECK = (0, 0, 0.02, 0.02)


@pytest.fixture(scope="module")
def one_cache(cache_with_networks):
    return cache_with_networks()


@pytest.fixture(autouse=True)
def cache_dir(one_cache, monkeypatch):
    """So that each photo is seen once."""
    monkeypatch.setenv("SNOC_CACHE_DIR", str(one_cache))


@pytest.fixture
def own(shared):
    return shared / "own-objects/dreambooth"


@pytest.fixture
def objects(own, tmp_path):
    for name, folder in FOLDERS.items():
        shutil.copytree(
            own / "examples" / folder, tmp_path / "objects" / name, copy_function=shutil.copyfile
        ).chmod(0o755)
    return tmp_path / "objects"


def photo_of(own, folder):
    return min((own / "test" / folder).iterdir())


def chain_of(objects, **line):
    detector = CachedDetector(Fixed(cup=SPECK))
    return Chain(detector, 9, (teach(Lessons.of(objects), Line(**line)),), only_proposes=True)


def names(chain, *photos):
    return [sorted(written(found)) for found in chain.find(photos)]


def test_each_dog_gets_its_own_name_and_a_stranger_none(own, objects):
    chain = chain_of(objects)
    photos = [OnDisk(photo_of(own, folder)) for folder in ("dog2", "dog8", "dog3")]
    assert names(chain, *photos) == [["Max"], ["Bo"], []]
    pets = [("Bo", "dog", True), ("Max", "dog", True)]
    assert chain.finders[0].names == [*pets, ("Quack", "rubber duck", False)]
    for line in ({"similarity": 0.01}, {"score": 0}):
        assert names(chain_of(objects, **line), photos[2]) in ([["Max"]], [["Bo"]])


def test_a_doubted_name_is_listed_apart_and_its_kind_replaces_the_detectors_guess(own, objects):
    finder = teach(Lessons.of(objects), Line(score=1))
    chain = Chain(CachedDetector(Fixed(hydrant=(0.2, 0.2, 0.8, 0.9))), 9, (finder,))
    [found] = chain.find([OnDisk(photo_of(own, "dog2"))])
    assert [(m.name.text, m.role) for m in found] == [("dog", Role.MAY), ("Max", Role.CONTEXT)]
    assert found[1].box == pytest.approx((0.2, 0.2, 0.8, 0.9), abs=0.13)


def test_objects_alone_are_scored_in_metrics_json(objects, tmp_path, monkeypatch):
    init_workspace(tmp_path / "work", Inputs(objects=objects), [])
    monkeypatch.chdir(tmp_path / "work")

    def scores(**changes):
        write_params(overlaid(path := Path("params.yaml"), [{"objects": changes}]), path)
        recognise.main(load_params(path))
        found = json.loads(Path("metrics.json").read_bytes())["objects"]
        return found["right"], found["strangers_named"], found["photos"], found["strangers"]

    assert scores()[1:] == (0, 9, 9)
    assert scores(min_score=0) == (100, 100, 9, 9)


def test_two_small_objects_in_a_scene_are_both_named_where_they_are(own, objects, shared):
    scene = open_image(photo_of(own, "vase")).resize((960, 720))
    for folder, corner in (("dog2", (40, 60)), ("duck_toy", (600, 380))):
        scene.paste(Image.open(photo_of(own, folder)).resize((300, 300)), corner)
    chain = chain_of(objects)
    [found] = chain.find([InMemory(scene)])
    lefts = {each.name.text: each.box[0] for each in found if each.role == Role.MUST}
    assert lefts.keys() == {"Max", "Quack"}
    assert lefts["Max"] < 0.3 < 0.5 < lefts["Quack"]


def test_a_thing_that_fills_a_hundredth_of_a_cluttered_photo_is_named(own, objects, shared):
    scene = open_image(shared / "coco-sample/images/000000009590.jpg").resize((1280, 960))
    chain, empty = chain_of(objects), InMemory(scene.copy())
    scene.paste(Image.open(photo_of(own, "duck_toy")).resize((200, 200)), (900, 600))
    assert names(chain, empty, InMemory(scene)) == [[], ["Quack"]]


def test_a_corrected_photo_costs_no_pass_over_another_objects_examples(own, objects, monkeypatch):
    views = chain_of(objects).finders[0].network
    open_image(photo_of(own, "dog8")).rotate(5).save(added := objects / "Bo/added.png")
    passes, run = [], type(views).run
    monkeypatch.setattr(type(views), "run", lambda s, jobs: passes.extend(jobs) or run(s, jobs))
    chain_of(objects)
    assert {job.photo.name for job in passes} <= {path.name for path in added.parent.iterdir()}
    assert {job.photo.path for job in passes if isinstance(job.photo, OnDisk)} == {added}


def test_stored_objects_are_recognised_as_they_were(own, objects, tmp_path):
    chain, photo = chain_of(objects), OnDisk(photo_of(own, "dog8"))
    TaughtObjects(chain.finders[0], replace=False).save(tmp_path / "taught")
    loaded = TaughtObjects.load(tmp_path / "taught", []).finder
    [before], [after] = chain.find([photo]), loaded.find([photo], [[]])
    assert after[0].name == ("Bo", "dog", True)
    assert after[0].confidence == before[0].confidence


def test_a_misfiled_example_is_pointed_out_and_a_stray_is_left_out(own, objects, caplog):
    shutil.copyfile(photo_of(own, "dog2"), objects / "Bo/wrong.jpg")
    shutil.copyfile(photo_of(own, "vase"), objects / "Quack/vase.jpg")
    bo, max_, quack = map(json.loads, snoc("objects", objects, "--json").stdout.splitlines())
    assert (bo["poor"], bo["confused_with"]) == ({"wrong.jpg": 'looks more like "Max"'}, ["Max"])
    assert (max_["poor"], max_["recognised"], list(quack["poor"])) == ({}, 3, ["vase.jpg"])
    assert '  wrong.jpg looks more like "Max".' in snoc("objects", objects).stdout
    chain_of(objects)
    assert 'unlike the other examples of "Quack": vase.jpg' in caplog.text


def test_a_recognised_thing_loses_its_other_names_and_its_neighbours_keep_theirs():
    def found(*boxes, first=0):
        return [Mention(Name(str(label)), box, 1) for label, box in enumerate(boxes, first)]

    same, half, collar, sofa = (
        (0.2, 0.2, 0.6, 0.6),
        (0.2, 0.2, 0.4, 0.6),
        (0.3, 0.3, 0.4, 0.4),
        (0, 0, 1, 0.9),
    )
    merged = Recogniser.merge(found(same, half, collar, sofa, WHOLE_PHOTO), found(same, first=7))
    assert [mention.key for mention in merged] == ["7", "2", "3"]


def test_the_drawn_robot_of_the_manuals_check_is_named(tmp_path):
    robot = Kind("robot", "1f916", "grey", "standing")
    places = [*(f"objects/Max/{n}.jpg" for n in range(3)), "photos/hall.jpg"]
    for place, setting in zip(places, SETTINGS, strict=True):
        (tmp_path / place).parent.mkdir(parents=True, exist_ok=True)
        Scene(setting, (robot,)).draw(Random(place))[0].save(tmp_path / place)
    assert names(chain_of(tmp_path / "objects"), OnDisk(tmp_path / places[-1])) == [["Max"]]
