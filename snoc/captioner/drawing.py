"""A photo with the boxes that its caption's words were retrieved from."""

from itertools import cycle

from PIL import Image, ImageDraw, ImageFont

from snoc.decoding.results import Caption
from snoc.language.inflection import unaccented

COLOURS = ("#e69f00", "#56b4e9", "#f0e442", "#cc79a7", "#00c896")  # light, under black letters


def with_boxes(photo: Image.Image, caption: Caption) -> Image.Image:
    drawn = photo.convert("RGB")
    pen, size = ImageDraw.Draw(drawn), max(12, max(drawn.size) // 32)
    font, margin = ImageFont.load_default(size), size // 6
    retrieved = [(word.text, word.box) for word in caption.words if word.box]
    for (name, box), colour in zip(retrieved, cycle(COLOURS), strict=False):
        left, top, right, bottom = (
            round(share * (side - 1)) for share, side in zip(box, drawn.size * 2, strict=True)
        )
        pen.rectangle((left, top, right, bottom), outline=colour, width=margin)
        text = unaccented(" ".join(name.split()))  # on one line; Pillow's own font has no accents
        width, height = pen.textlength(text, font) + 2 * margin, size + 2 * margin
        left, top = max(min(left, drawn.width - int(width)), 0), max(top - height, 0)
        pen.rectangle((left, top, left + width, top + height), colour)
        pen.text((left + margin, top + margin), text, "black", font)
    return drawn
