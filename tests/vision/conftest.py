import socket

import pytest

from snoc.datasets.photos import open_image


@pytest.fixture(scope="session")
def scene(demo):
    """A horse and a traffic light, 320x240."""
    return open_image(demo / "images" / "scene-0001.jpg")


@pytest.fixture
def closed_port():
    """The address of a loopback port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
