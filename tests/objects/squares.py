"""Photos of coloured squares, which the colour encoder tells apart."""

from PIL import Image


def scene(*things, ground="gray"):
    """A thing is a colour and its box, in sixteenths of the photo."""
    image = Image.new("RGB", (96, 96), ground)
    for colour, box in things:
        image.paste(colour, tuple(6 * side for side in box))
    return image


def red_examples():
    """The red square is all that they share."""
    return [
        scene(("red", (0, 0, 8, 8)), ("yellow", (9, 9, 16, 16)), ground="black"),
        scene(("red", (8, 8, 16, 16)), ("cyan", (0, 0, 7, 7)), ground="olive"),
        scene(("red", (4, 4, 12, 12)), ground="purple"),
    ]


def save(folder, images):
    folder.mkdir(parents=True)
    for number, image in enumerate(images):
        image.save(folder / f"{number}.png")
    return folder
