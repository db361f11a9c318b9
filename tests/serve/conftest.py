import socket
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from io import BytesIO

import httpx
import numpy as np
import pytest
from PIL import Image

from snoc.objects.lessons import pictures
from snoc.scene.mentions import WHOLE_PHOTO, Mention, Role
from snoc.serve.groups import WIDTH, Sight
from snoc.serve.server import Server
from tests.captioner.conftest import model  # noqa: F401
from tests.objects.stand_in import SamePixels

RED, BLUE, GREEN, SKIN = (200, 0, 0), (0, 0, 200), (0, 200, 0), (224, 172, 105)


def png(colour, shade=0):
    encoded = BytesIO()
    Image.new("RGB", (32, 32), tuple(part + shade for part in colour)).save(encoded, "PNG")
    return encoded.getvalue()


def base64(colour, shade=0):
    return b64encode(png(colour, shade)).decode()


def save(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / f"{name}.png").write_bytes(content)
    return folder


def files(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def colour_of(photo):
    return np.array(photo.open().getpixel((0, 0)), np.float32)


class NearestColour(SamePixels):
    """A photo has the name of the example that is nearest in colour, if one is near."""

    def find(self, photos, detected):
        for photo in photos:
            away = sorted(
                (abs(colour_of(photo) - c).max(), at) for at, (c, _) in enumerate(self.known)
            )
            (least, name), *others = [(float(far), self.known[at][1]) for far, at in away]
            second = next((other.text for _, other in others if other not in (name, None)), None)
            if not name or least >= 60:
                yield []
            elif least < 50:
                yield [Mention(name, WHOLE_PHOTO, 1 - least / 100, self.role, second)]
            else:
                doubted, score = name._replace(kind="cup"), (60 - least) / 20
                yield [Mention(doubted, WHOLE_PHOTO, score, Role.CONTEXT, second)]


def teach(lessons, *_, **__):
    taught = [*lessons.objects.items(), (None, lessons.counter)]
    known = [(colour_of(photo), name) for name, own in taught for photo in pictures(own)]
    return NearestColour([*lessons.objects], known)


def see(self, photos):
    colours = np.stack([*map(colour_of, photos)])
    embeddings = (
        np.pad(colours, [(0, 0), (0, WIDTH - 3)]) / np.linalg.norm(colours, axis=1)[:, None]
    )
    return embeddings, [abs(colour - SKIN).max() < 10 for colour in colours]


@pytest.fixture
def by_colour(monkeypatch):
    """The toy model writes, and colours stand in for the networks that group and recognise."""
    monkeypatch.setattr("snoc.captioner.captioner.teach", teach)
    monkeypatch.setattr(Sight, "see", see)


class Client(httpx.Client):
    def page(self, action="state", **fields):
        return self.post(f"/page/{action}", json=fields).json()

    def settled(self, seconds=60):
        """The page's state once no work is left, with its photos by their files' stems."""
        deadline = time.monotonic() + seconds
        while any((state := self.page())["left"]) or state["learning"]:
            assert time.monotonic() < deadline
            if state["problem"]:
                break
            time.sleep(seconds / 2000)
        stems = (card["file"].rpartition("/")[2].rpartition(".")[0] for card in state["photos"])
        return state | {"photos": dict(zip(stems, state["photos"], strict=True))}


@contextmanager
def running(photos, objects, folder, token=None):
    with socket.create_server(("127.0.0.1", 0)) as listening, ThreadPoolExecutor(1) as thread:
        url, server = (
            f"http://127.0.0.1:{listening.getsockname()[1]}",
            Server(photos, objects, folder, token),
        )
        run = thread.submit(server.run, listening)
        try:
            with Client(base_url=url, trust_env=False, timeout=120) as client:
                client.url, client.server = url, server
                yield client
        finally:
            server.worker.stop()
            run.result()


@pytest.fixture
def start(by_colour, model, tmp_path):  # noqa: F811
    """Starts a server on tmp_path's `objects`, after it has stopped the one before."""
    with ExitStack() as stack:

        def started(photos=None, token=None):
            stack.close()
            return stack.enter_context(running(photos, tmp_path / "objects", model, token))

        yield started


@pytest.fixture
def pile(tmp_path):
    reds = {f"red{shade}": png(RED, shade) for shade in (0, 5, 10, 40)}
    blues = {f"blue{shade}": png(BLUE, shade) for shade in (0, 5, 10)}
    people = {f"person{shade}": png(SKIN, shade) for shade in (0, 1, 2)}
    return save(tmp_path / "pile", **reds, **blues, **people, green=png(GREEN))


@pytest.fixture
def tab(browser):
    """Afterwards it checks that the page raised no error, and asked no other site for a file."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    own = ("http://127.0.0.1:", "file:", "data:")
    tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
