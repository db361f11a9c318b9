"""Photos that a whole-photo lookup cannot name: small objects in cluttered scenes, and pairs."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from PIL import Image

from snoc.datasets.photos import open_image
from snoc.store.files import read_lines

CLUTTERED = 8  # true boxes
WIDTH = 960


def cluttered(sample: Path, split: str) -> list[Path]:
    coco = json.loads((sample / "instances.json").read_bytes())
    boxes = Counter(box["image_id"] for box in coco["annotations"])
    ids = set(map(int, read_lines(sample / "splits" / f"{split}.txt")))
    return [
        sample / "images" / image["file_name"]
        for image in sorted(coco["images"], key=lambda image: image["id"])
        if image["id"] in ids and boxes[image["id"]] >= CLUTTERED
        if 1.2 < image["width"] / image["height"] < 1.6
    ]


def composed(scene: Path, photos: Sequence[Path], share: float, random: Random) -> Image.Image:
    """Each photo, with its own background, covers `share` of the scene, in a column of its own."""
    image = open_image(scene)
    image = image.resize((WIDTH, WIDTH * image.height // image.width), Image.Resampling.BICUBIC)
    column = WIDTH // len(photos)
    for place, photo in enumerate(map(open_image, photos)):
        scale = (share * image.width * image.height / (photo.width * photo.height)) ** 0.5
        photo = photo.resize((round(photo.width * scale), round(photo.height * scale)))
        left = place * column + random.randint(0, max(column - photo.width, 0))
        image.paste(photo, (left, random.randint(0, max(image.height - photo.height, 0))))
    return image


def compose(
    photos: Sequence[Path], scenes: Sequence[Path], count: int, share: float
) -> Iterator[tuple[list[Path], Image.Image]]:
    """Every photo in a scene, with `count - 1` photos of other objects."""
    random = Random(count)
    for place, photo in enumerate(photos):
        others = [other for other in photos if other.parent != photo.parent]
        pasted = [photo, *random.sample(others, count - 1)]
        yield pasted, composed(scenes[place % len(scenes)], pasted, share, random)


def split_photos(sample: Path, split: str) -> list[Path]:
    images = json.loads((sample / "instances.json").read_bytes())["images"]
    files = {image["id"]: sample / "images" / image["file_name"] for image in images}
    return [files[int(id)] for id in read_lines(sample / "splits" / f"{split}.txt")]
