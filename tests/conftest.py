import os
import shutil
import socket
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=3, help="How many runs the fault test kills.")
    parser.addoption("--kill-seed", type=int, default=0, help="Of the moments of those kills.")


def pytest_generate_tests(metafunc):
    if "kill" in metafunc.fixturenames:
        metafunc.parametrize("kill", range(metafunc.config.getoption("kills")))


@pytest.fixture(scope="session")
def cache_with_networks(tmp_path_factory):
    """Makes caches that share the converted networks, since each takes many seconds to convert."""
    base = tmp_path_factory.getbasetemp()
    networks = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "networks"
    networks.mkdir(exist_ok=True)

    def made():
        (folder := tmp_path_factory.mktemp("cache")).joinpath("networks").symlink_to(networks)
        return folder

    return made


@pytest.fixture(autouse=True)
def cache_dir(request, cache_with_networks, tmp_path_factory, monkeypatch):
    """No test reads or fills the user's own cache."""
    is_real = request.node.get_closest_marker("hub")
    folder = cache_with_networks() if is_real else tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SNOC_CACHE_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    """Real photos and published reference values, which are not part of the project."""
    folder = Path(os.environ.get("SNOC_SHARED", ROOT.parent / "shared"))
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder} (set SNOC_SHARED)")
    return folder.resolve()


@cache
def hub_is_reachable():
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download("facebook/dinov2-small", "config.json")
    except Exception:
        return False
    return True


def pytest_runtest_setup(item):
    if item.get_closest_marker("hub") and not hub_is_reachable():
        pytest.skip("huggingface.co is not reachable")
    if item.get_closest_marker("detectron2") and not find_spec("detectron2"):
        pytest.skip("detectron2 is not installed (see environment.yml)")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A folder of the demo's scenes, with horse and umbrella held out. Tests only read it."""
    from snoc.sources.demo import draw_scenes

    folder = tmp_path_factory.mktemp("demo")
    draw_scenes(folder, 160, ["horse", "umbrella"])
    return folder


@pytest.fixture(scope="session")
def vgg16_weights(tmp_path_factory):
    """A file of random weights for torchvision's VGG-16."""
    from tests.vision.random_vgg16 import save

    path = tmp_path_factory.mktemp("vgg16") / "vgg16.safetensors"
    save(path)
    yield path
    path.unlink()  # pytest keeps the folders of its last runs, and this file has 277 MB.


@pytest.fixture(scope="session")
def small_frcnn(demo, tmp_path_factory):
    """The config and weights files of a Faster R-CNN that finds the demo's objects at 240x320."""
    from tests.vision.small_frcnn import fit

    return fit(demo, tmp_path_factory.mktemp("frcnn"))


@pytest.fixture(scope="session")
def scene(demo):
    """A horse and a traffic light, 320x240."""
    from snoc.datasets.photos import open_image

    return open_image(demo / "images" / "scene-0001.jpg")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def closed_port():
    """The address of a loopback port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def tiny_vlm(tmp_path_factory):
    """The folder of a tiny model of SmolVLM's architecture."""
    from tests.models.tiny_vlm import save

    return save(tmp_path_factory.mktemp("vlm"))
