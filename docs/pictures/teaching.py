"""Write the README's picture: real photos with their real captions, before and after teaching.

python docs/pictures/teaching.py DREAMBOOTH

The folder holds photos of github.com/google/dreambooth as examples/NAME/ and test/NAME/.
"""

import json
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont, ImageOps

# The name to teach, whether it is a proper name, and the photo to caption.
OBJECTS = [
    ("Max", True, "dog3/4.jpg"),
    ("Bolt", True, "robot_toy/4.jpg"),
    ("Zippy racer", False, "rc_car/4.jpg"),
    ("Sid", True, "grey_sloth_plushie/3.jpg"),
]
COMMANDS = ["snoc caption photos/", "snoc caption photos/ --objects objects/"]
CREDIT = "Photos: Yael Pritch, Varun Jampani and Nataniel Ruiz (DreamBooth data set, CC BY 4.0)"

SIDE, GAP, LINE = 270, 16, 26
INK, GREY, PALE, ORANGE = "#1f2328", "#57606a", "#eef1f4", "#b34700"
FONT, SMALL = ImageFont.load_default(20), ImageFont.load_default(14)


def lay_out(source: Path, folder: Path) -> list[Path]:
    """Make `objects/` and `photos/` as a user would."""
    (folder / "photos").mkdir()
    for place, (name, proper, photo) in enumerate(OBJECTS):
        own = shutil.copytree(source / "examples" / Path(photo).parent, folder / "objects" / name)
        own.chmod(0o755)
        if proper:
            (own / "object.yaml").write_text("proper: true\n")
        shutil.copyfile(source / "test" / photo, folder / "photos" / f"{place}.jpg")
    return sorted((folder / "photos").iterdir())


def captions(command: str, folder: Path) -> list[str]:
    lines = subprocess.check_output([*shlex.split(command), "--json"], cwd=folder).splitlines()
    return [json.loads(line)["caption"] for line in lines]


def write(draw: ImageDraw.ImageDraw, left: int, top: int, caption: str, name: str) -> None:
    for row, line in enumerate(textwrap.wrap(caption, 28)):
        x = left
        for word in line.split():
            colour, weight = (ORANGE, 0.5) if word.rstrip(".,") in name.split() else (INK, 0)
            draw.text((x, top + row * LINE), word, colour, FONT, stroke_width=weight)
            x += FONT.getlength(f"{word} ")


def picture(photos: list[Path], said: dict[str, list[str]]) -> Image.Image:
    width = GAP + len(photos) * (SIDE + GAP)
    lefts = range(GAP, width, SIDE + GAP)
    image = Image.new("RGB", (width, 4 * SIDE), "white")
    draw = ImageDraw.Draw(image)
    for left, photo in zip(lefts, photos, strict=True):
        image.paste(ImageOps.fit(Image.open(photo), (SIDE, SIDE)), (left, GAP))
    top = SIDE + 2 * GAP
    for command, texts in said.items():
        draw.rounded_rectangle((GAP, top, width - GAP, top + LINE + 10), 6, PALE)
        draw.text((GAP + 10, top + 5), f"$ {command}", GREY, FONT)
        top += LINE + 20
        for left, text, (name, *_) in zip(lefts, texts, OBJECTS, strict=True):
            write(draw, left, top, text, name)
        top += LINE * max(len(textwrap.wrap(text, 28)) for text in texts) + GAP
    draw.text((width - GAP, top), CREDIT, GREY, SMALL, anchor="ra")
    return image.crop((0, 0, width, top + LINE))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        photos = lay_out(Path(sys.argv[1]), Path(scratch))
        said = {command: captions(command, Path(scratch)) for command in COMMANDS}
        picture(photos, said).save(Path(__file__).with_suffix(".jpg"), quality=82, subsampling=0)
    print(json.dumps(said, indent=2))
